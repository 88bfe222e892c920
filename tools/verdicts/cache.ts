import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const ROOT =
  process.env.PREBRIEF_VERDICTS_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'prebrief-verdicts');

/** A folder of the cache, made on first use. */
export function cacheFolder(...names: string[]): string {
  const dir = join(ROOT, ...names);
  mkdirSync(dir, { recursive: true });
  return dir;
}

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
