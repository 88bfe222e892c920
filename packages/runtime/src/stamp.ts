import { statSync } from 'node:fs';

/** Changes whenever the file does. Empty for a missing one. */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : '';
  } catch {
    return 'unreadable';
  }
}
