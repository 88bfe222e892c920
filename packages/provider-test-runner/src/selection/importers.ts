import { stampOf } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';

/** Larger sources are generated. */
const LARGEST_SOURCE = 5 * 1024 * 1024;

/** Asked for by a file that starts programs or computes what it imports, and so may use any code. */
export const ANYTHING = 'anything';

/** A language's imports, as names: one file imports another when it asks for a name that the other answers to. */
export interface Imports {
  isSource(file: string): boolean;
  /** Read once for each content of a file. */
  askedFor(file: string, text: string): string[];
  /** What a name stands for in the tree as it is now. Default: itself. */
  resolve?(name: string, file: string): string[];
  answersTo(file: string): string[];
}

const scans = new Map<string, { stamp: string; names: string[] }>();

/** The files that ask for each name. */
export function indexImporters(files: readonly string[], imports: Imports): Map<string, string[]> {
  const askers = new Map<string, string[]>();
  for (const file of files.filter(imports.isSource)) {
    const stamp = stampOf(file);
    if (scans.get(file)?.stamp !== stamp) {
      const text = readText(file, LARGEST_SOURCE);
      scans.set(file, { stamp, names: [...new Set(imports.askedFor(file, text))] });
    }
    for (const name of scans.get(file)?.names.flatMap((each) => imports.resolve?.(each, file) ?? each) ?? []) {
      if (!askers.get(name)?.push(file)) askers.set(name, [file]);
    }
  }
  return askers;
}
