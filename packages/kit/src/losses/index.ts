// The folder in which lost work is kept. Each loss is a folder of plain files, so it can be read
// without Prebrief.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Place } from '../git/place.js';
import { isAlive } from '../process/tree.js';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const MOST_BYTES = 1024 ** 3;
const MOST_LOSSES = 500;

/** The files that one command took out of a working tree. */
export interface Loss {
  /** Holds `loss.json`, and the files below `files/`. */
  folder: string;
  /** The top of the working tree. */
  root: string;
  /** In milliseconds since the epoch. */
  time: number;
  command: string;
  /** Relative to `root`, with `/`. One may be a folder, such as `.git`. */
  paths: string[];
  bytes: number;
  /** It looked intended, so nobody was told. It is kept in case that was wrong. */
  isQuiet: boolean;
}

const shelfOf = (env: Place['env']): string =>
  join(env.HOME || homedir(), '.prebrief', 'lost-work');

/**
 * A new private folder. Unless `keepLoss` is called for it, it is removed some time after this
 * process has ended.
 */
export function makeLossFolder(env: Place['env']): string {
  mkdirSync(shelfOf(env), { recursive: true, mode: 0o700 });
  return mkdtempSync(join(shelfOf(env), `${process.pid}-`));
}

/** Call it once the files are in place. */
export function keepLoss(loss: Omit<Loss, 'time'>): void {
  writeFileSync(join(loss.folder, 'loss.json'), JSON.stringify({ ...loss, time: Date.now() }));
}

/**
 * The losses of all projects, newest first. It removes those that are too old, and those that take
 * too much room.
 */
export function tidyLosses(env: Place['env']): Loss[] {
  const shelf = shelfOf(env);
  const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });
  const losses: Loss[] = [];
  mkdirSync(shelf, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(shelf)) {
    const folder = join(shelf, name);
    try {
      const loss: Loss = JSON.parse(readFileSync(join(folder, 'loss.json'), 'utf8'));
      losses.push({ ...loss, folder });
    } catch {
      const pid = Number.parseInt(name, 10);
      if (pid && !existsSync(join(folder, 'loss.json')) && !isAlive(pid)) remove(folder);
    }
  }
  losses.sort((one, other) => other.time - one.time);

  // The newest of all and the newest that was told stay whatever their size. After them, quiet ones
  // give way first.
  const told = losses.filter(({ isQuiet }) => !isQuiet);
  const kept = new Set<Loss>();
  let bytes = 0;
  for (const loss of new Set([...losses.slice(0, 1), ...told, ...losses])) {
    const fits = bytes + loss.bytes <= MOST_BYTES && kept.size < MOST_LOSSES;
    if (Date.now() - loss.time < KEPT_MS && (fits || loss === losses[0] || loss === told[0])) {
      kept.add(loss);
      // One that stays beyond the room must not push all the others out.
      if (fits) bytes += loss.bytes;
    } else remove(loss.folder);
  }
  return losses.filter((loss) => kept.has(loss));
}
