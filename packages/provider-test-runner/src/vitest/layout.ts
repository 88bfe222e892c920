import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors, stampOf } from '@prebrief/kit/paths';
import { glob } from 'tinyglobby';

const SETTINGS =
  /^(?:package(?:-lock)?\.json|yarn\.lock|pnpm-.*\.yaml|bun\.lockb?|[jt]sconfig.*\.json|\.env.*|\.babelrc.*|.*\.(?:config|workspace|projects)\.\w+)$/;
/** Files whose coming and going changes no import: test files, and what tests leave behind. */
const NOT_IMPORTED = ['**/node_modules', '**/coverage', '**/*.{test,spec}.*', '**/*.{md,log,snap,xml,tmp}'];

function filesIn(dir: string): string[] {
  try {
    return readdirSync(dir).flatMap((name) => (SETTINGS.test(name) ? join(dir, name) : []));
  } catch {
    return [];
  }
}

/** What Vite reads once and then trusts: settings, and which files exist. Equal texts mean that nothing moved. */
export async function readLayout(roots: readonly string[], configFiles: readonly string[]): Promise<string> {
  const listings = await Promise.all(
    roots.map((cwd) => glob('**', { cwd, absolute: true, ignore: NOT_IMPORTED, followSymbolicLinks: false })),
  );
  const files = listings.flat().sort();
  const above = [...new Set(roots.flatMap((root) => ancestors(root)))].flatMap(filesIn);
  const nested = files.filter((file) => /\/(?:package|[jt]sconfig[^/]*)\.json$/.test(file));
  return [...files, ...[...configFiles, ...above, ...nested].map((file) => `${file} ${stampOf(file)}`)].join('\n');
}
