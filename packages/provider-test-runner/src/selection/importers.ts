import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { readText, stampOf } from '../paths.js';

/** Larger sources are generated. */
const LARGEST_SOURCE = 5 * 1024 * 1024;

/** A language's imports, as names: one file imports another when it asks for a name that the other answers to. */
export interface Language {
  sources: string;
  askedFor(file: string, text: string): string[];
  answersTo(file: string): string[];
}

const scans = new Map<string, { stamp: string; names: string[] }>();

export async function listSources(dir: string, pattern: string | string[]): Promise<string[]> {
  const ignore = ['**/{node_modules,site-packages,venv,__pycache__}'];
  return (await glob(pattern, { cwd: dir, ignore, followSymbolicLinks: false })).map((file) => resolve(dir, file));
}

/** Gives the files under `dir` that import a file directly. That file need not exist any more. */
export async function indexImporters(dir: string, language: Language): Promise<(file: string) => string[]> {
  const askers = new Map<string, string[]>();
  for (const file of await listSources(dir, language.sources)) {
    const key = `${dir}\0${file}`;
    const stamp = stampOf(file);
    if (scans.get(key)?.stamp !== stamp) {
      const text = stamp && statSync(file).size <= LARGEST_SOURCE ? readText(file) : '';
      scans.set(key, { stamp, names: [...new Set(language.askedFor(file, text))] });
    }
    for (const name of scans.get(key)?.names ?? []) {
      if (!askers.get(name)?.push(file)) askers.set(name, [file]);
    }
  }
  return (file) => language.answersTo(file).flatMap((name) => askers.get(name) ?? []);
}

/** The changed files and all that import them, however indirectly. */
export async function affectedBy(dir: string, language: Language, changed: readonly string[]): Promise<Set<string>> {
  const importersOf = await indexImporters(dir, language);
  const affected = new Set(changed);
  for (const file of affected) for (const importer of importersOf(file)) affected.add(importer);
  return affected;
}
