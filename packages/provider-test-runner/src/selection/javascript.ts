import { basename, dirname, join, resolve } from 'node:path';
import { stampOf } from '../paths.js';
import { readManifest } from '../runners/manifest.js';
import type { Changed } from '../runners/runner.js';
import { affectedBy, indexImporters, type Language } from './importers.js';

const EXTENSION = /\.(?:[cm]?[jt]sx?|json)$/;
const IMPORT = /\b(?:from|import|require|mock)\s{0,40}\(?\s{0,40}['"`]([^'"`\n]{1,300})['"`]/g;
/** Any relative path counts, so that fixtures and spawned scripts do too. */
const RELATIVE_PATH = /['"`](\.\.?(?:\/[^'"`\n]{0,300})?)['"`]/g;

export const isScript = (file: string): boolean => /\.[cm]?[jt]sx?$/.test(file);
const bare = (path: string): string => path.replace(/\?.*/, '').replace(EXTENSION, '');

function javascript(dir: string): Language {
  const ownName = readManifest(dir).name;
  return {
    sources: '**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts,vue,svelte}',
    askedFor: (file, text) => [
      ...[...text.matchAll(RELATIVE_PATH)].map(([, path = '']) => bare(resolve(dirname(file), path))),
      ...[...text.matchAll(IMPORT)].flatMap(([, name = '']) => {
        if (name === ownName) return dir;
        // An alias is matched by its last part, which may select a test too many but never one too few.
        return /^[^.].*\/|^#/.test(name) ? `alias ${basename(bare(name.replace(/^#/, '')))}` : [];
      }),
    ],
    answersTo(file) {
      const paths = basename(bare(file)) === 'index' ? [bare(file), dirname(file)] : [bare(file)];
      const isEntry =
        /^(?:index|main)$/.test(basename(bare(file))) && [dirname(file), dirname(dirname(file))].includes(dir);
      return [...paths, ...paths.map((path) => `alias ${basename(path)}`), ...(isEntry ? [dir] : [])];
    },
  };
}

export const affectedScripts = (dir: string, changed: readonly string[]): Promise<Set<string>> =>
  affectedBy(dir, javascript(dir), changed);

/** Adds what Vitest and Jest can't trace themselves: the importers of a deleted file, and a snapshot's test. */
export async function withHiddenImporters(dir: string, changed: Changed): Promise<Changed> {
  if (changed === 'all') return changed;
  const deleted = changed.filter((file) => !stampOf(file));
  const importers = deleted.length > 0 ? deleted.flatMap(await indexImporters(dir, javascript(dir))) : [];
  const snapshots = changed.filter((file) => file.endsWith('.snap'));
  return [
    ...new Set([...changed, ...importers, ...snapshots.map((file) => join(file, '../..', basename(file, '.snap')))]),
  ];
}
