import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, posix, sep } from 'node:path';
import { isInside, relativePath, slashed } from '@prebrief/kit/paths';
import { isPauseDue, pause } from '../pace.js';

export interface FoundFile {
  /** The path that the model is told: relative to the project, where it lies inside. */
  path: string;
  /** The part of that path below the folder that was scanned. */
  name: string;
  /** Where it is on the disk. */
  real: string;
}

export interface Scan {
  files: FoundFile[];
  /** What was left out, and why. */
  skipped: string[];
  /** The `changeTime` of each folder and link on the way. While these stay, so do the `files`. */
  watched: Map<string, number>;
}

export const DOCUMENT_ENDING = /\.(?:md[cx]?|markdown|rst|cursorrules)$/i;
/** Dependencies, git's own folder, and the files in which macOS keeps another file's attributes. */
const NOT_OWN = /^(node_modules$|\.git$|\._)/;

/** File times tick coarsely, so a second write soon after the first can leave them unchanged. */
const CLOCK_TICK_MS = 20;
const WHOLE_SECONDS_TICK_MS = 2000;

/**
 * When a file last changed. If that was so recently that another write could get the same time, it
 * is NaN, so that no later comparison finds the file unchanged.
 */
export function changeTime({ ctimeMs }: Stats): number {
  const tick = ctimeMs % 1000 === 0 ? WHOLE_SECONDS_TICK_MS : CLOCK_TICK_MS;
  return Math.abs(Date.now() - ctimeMs) < tick ? Number.NaN : ctimeMs;
}

/** The start of a scan, for a file or folder with this absolute path. */
export const rootAt = (path: string, projectDir: string): FoundFile => ({
  path: isInside(projectDir, path) ? relativePath(projectDir, path) : slashed(path),
  name: '',
  real: path,
});

export const causeOf = (error: unknown): string =>
  String(error instanceof Error && 'code' in error ? error.code : error);

/** Whether another scan would find the same files. */
export function isCurrent({ watched }: Scan): boolean {
  try {
    return [...watched].every(([path, time]) => statSync(path).ctimeMs === time);
  } catch {
    return false;
  }
}

/**
 * Lists the documents at and below `roots`, each once, without opening any. A link is followed only
 * into the `allowed` folders, so that a cloned repository can't show the model other files.
 */
export async function scan(roots: readonly FoundFile[], allowed: readonly string[]): Promise<Scan> {
  const result: Scan = { files: [], skipped: [], watched: new Map() };
  const seen = new Set<string>();
  // Links join the end of this queue, so that a document keeps its own name where it has one.
  const queue = [...roots];
  const skip = ({ path }: FoundFile, why: string) =>
    result.skipped.push(`Skipped ${path}: ${why}.`);
  const watch = (path: string) => result.watched.set(path, changeTime(statSync(path)));

  async function add(found: FoundFile, isFolder: boolean): Promise<void> {
    if (seen.has(found.real)) return;
    seen.add(found.real);
    if (!isFolder) return void result.files.push(found);
    watch(found.real);
    const entries = readdirSync(found.real, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const isWanted = !entry.isFile() || DOCUMENT_ENDING.test(entry.name);
      if (!isWanted || NOT_OWN.test(entry.name)) continue;
      const child = {
        path: posix.join(found.path, entry.name),
        name: posix.join(found.name, entry.name),
        real: found.real + sep + entry.name,
      };
      if (entry.isSymbolicLink()) queue.push(child);
      else await add(child, entry.isDirectory()).catch(skipUnreadable(child));
    }
    if (isPauseDue()) await pause();
  }

  async function follow(link: FoundFile): Promise<void> {
    const real = realpathSync.native(link.real);
    const isFolder = statSync(real).isDirectory();
    watch(link.real);
    if (!allowed.some((folder) => isInside(folder, real)))
      skip(link, 'a link that leads outside the project and the configured directories');
    else if (isInside(real, dirname(link.real))) skip(link, 'a link that loops');
    else if (isFolder || DOCUMENT_ENDING.test(real)) await add({ ...link, real }, isFolder);
    else skip(link, 'a link to a file that is not a document');
  }

  function skipUnreadable(found: FoundFile) {
    return (error: unknown): void => {
      skip(found, `unreadable (${causeOf(error)})`);
      // It may become readable with no change to a watched folder.
      result.watched.set(found.real, Number.NaN);
    };
  }

  for (const link of queue) await follow(link).catch(skipUnreadable(link));
  return result;
}
