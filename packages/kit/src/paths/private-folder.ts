import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { statsOf } from './paths.js';

/**
 * This user's temporary folder for one kind of thing that outlives a session. It is not made here.
 */
export const keptFolder = (kind: string): string =>
  join(
    process.env.PREBRIEF_RUNTIME_DIR || tmpdir(),
    `prebrief-${kind}-${process.getuid?.() ?? process.env.USERNAME}`,
  );

/** Whether this is a real folder that only its owner, who is us, can enter. */
export function isPrivate(folder: string): boolean {
  const stats = statsOf(folder);
  if (!stats?.isDirectory()) return false;
  return !process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0);
}

/** Makes the folder if it is missing, and says whether it is private. */
export function makePrivate(folder: string): boolean {
  if (isPrivate(folder)) return true;
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    // Perhaps a racing event made it.
  }
  return isPrivate(folder);
}
