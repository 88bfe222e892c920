import { dirname, resolve } from 'node:path';
import { readText } from '@prebrief/kit/text';
import { filesBelow, oncePerVersion } from '../files.js';

const MAX_FILES = 200;
/** Only code counts: a provider may well keep a log or a cache in its folder. */
const CODE_FILE = /^[^.].*\.[cm]?[jt]s$/;
const IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.{1,2}\/[^'"\n]+)['"]/g;
const ENDINGS = ['', '.js', '.json', '/index.js'];

const importsOf = oncePerVersion((file) =>
  [...readText(file).matchAll(IMPORT)]
    .map(([, path = '']) => resolve(dirname(file), path))
    .flatMap((path) =>
      /\.([cm]?[jt]s|json)$/.test(path) ? path : ENDINGS.map((end) => path + end),
    ),
);

/**
 * The files that a provider in the project is made of: its module, what that imports, and the code
 * in its folder.
 */
export function sourcesOf(main: string, folder: string): string[] {
  const sources = new Set<string>();
  const code = filesBelow(folder, CODE_FILE, Infinity, MAX_FILES);
  // A folder's own stamp changes with any file that is made in it.
  for (const start of main === folder && code.length > 0 ? code : [main, ...code]) {
    const found = [start];
    for (const file of found) {
      if (sources.has(file) || sources.size >= MAX_FILES) continue;
      sources.add(file);
      found.push(...(importsOf(file) ?? []));
    }
  }
  return [...sources];
}
