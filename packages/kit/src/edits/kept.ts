// What the checks of one user keep beyond the life of a process.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isCheckout } from '../paths/checkouts.js';
import { ancestors, isPrivate, keptFolder, realPath, statsOf } from '../paths/index.js';
import { isAlive } from '../process/tree.js';
import { digest } from '../text/digest.js';
import { readText } from '../text/read.js';
import { removeFolder } from './scratch.js';

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const POLL_MS = 15;
let hasSwept = false;

/**
 * A path in a folder that only this user can enter. What lies there untouched for a week is
 * removed.
 */
export function keptPath(...key: unknown[]): string {
  const folder = keptFolder('checks');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isPrivate(folder)) {
    throw new Error(
      `${folder} is open to other users. Remove it, or set TMPDIR to a folder of your own.`,
    );
  }
  for (const path of hasSwept ? [] : readdirSync(folder).map((name) => join(folder, name))) {
    const writtenAt = statsOf(path)?.mtimeMs ?? 0;
    if (Date.now() - writtenAt > KEPT_MS) void removeFolder(path);
  }
  hasSwept = true;
  return join(folder, digest(key));
}

/** Nothing for a file that is missing or was cut off. */
export function readKept<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

/**
 * Waits until no process of this user has a run in the checkout, and gives the function that lets
 * the next one in.
 */
export async function lockCheckout(dir: string, signal: AbortSignal): Promise<() => void> {
  const realDir = realPath(dir);
  const lock = keptPath('lock', ancestors(realDir).find(isCheckout) ?? realDir);
  for (;;) {
    signal.throwIfAborted();
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx' });
      return () => rmSync(lock, { force: true });
    } catch (error) {
      // On a full disk an empty lock is left, which names no holder and would keep every later run
      // out.
      if (/ENOSPC|EDQUOT/.test(String(error))) rmSync(lock, { force: true });
      if (!String(error).includes('EEXIST')) throw error;
    }
    const holder = Number(readText(lock));
    if (holder && !isAlive(holder)) rmSync(lock, { force: true });
    else await sleep(POLL_MS);
  }
}
