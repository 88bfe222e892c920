import { lstatSync, mkdirSync } from 'node:fs';

/** Whether this is a real folder that only its owner, who is us, can enter. */
export function isPrivate(folder: string): boolean {
  try {
    const stats = lstatSync(folder);
    return stats.isDirectory() && (!process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0));
  } catch {
    return false;
  }
}

export function makePrivate(folder: string): boolean {
  if (isPrivate(folder)) return true;
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    // Perhaps a racing event made it.
  }
  return isPrivate(folder);
}
