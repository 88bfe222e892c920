// Makes the private git folder in which the states of a working tree are kept.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../text/read.js';

/** Installed packages and caches, which no edit is about, also where no `.gitignore` names them. */
const NEVER_EDITED = ['node_modules', '__pycache__/', '.venv/', 'site-packages/', '.*_cache/'];
/** These settings of the repository describe the disk, and so hold for our folder too. */
const ABOUT_DISK = /^\s*(?:filemode|ignorecase|symlinks|precomposeunicode) *=.*/gim;

const readFrom = (commonDir: string | undefined, name: string): string =>
  commonDir ? readText(join(commonDir, name)) : '';

export const hashNameOf = (commonDir?: string): string =>
  /^\s*objectformat *= *sha256/im.test(readFrom(commonDir, 'config')) ? 'sha256' : 'sha1';

/**
 * The folder borrows the objects in `commonDir`, which is the repository's own git folder, if there
 * is one. It keeps every file's bytes as they are, and runs no filter or hook.
 */
export function setUpGitFolder(folder: string, commonDir?: string): void {
  const write = (name: string, lines: readonly string[]): void =>
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  for (const dir of ['objects/info', 'refs', 'info'])
    mkdirSync(join(folder, dir), { recursive: true });
  write('config', [
    '[core]',
    'repositoryformatversion = 1',
    'autocrlf = false',
    'compression = 1',
    'fsync = none',
    'fsmonitor = false',
    'splitIndex = false',
    'hooksPath = /dev/null',
    ...(readFrom(commonDir, 'config').match(ABOUT_DISK) ?? []),
    '[extensions]',
    `objectformat = ${hashNameOf(commonDir)}`,
  ]);
  write('HEAD', ['ref: refs/heads/none']);
  write('info/exclude', [...NEVER_EDITED, readFrom(commonDir, 'info/exclude')]);
  write('info/attributes', ['* -text -filter -ident -working-tree-encoding']);
  if (commonDir) write('objects/info/alternates', [join(commonDir, 'objects')]);
  // A killed process may have left these.
  for (const name of ['index', 'index.lock', 'other-index.lock'])
    rmSync(join(folder, name), { force: true });
}
