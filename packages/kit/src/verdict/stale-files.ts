// Undoing the edits doesn't undo what was generated from them, in files that git ignores or that
// lie outside the tree. A run that reads such a file proves no failure to be older.
import { join, parse } from 'node:path';
import type { Replacements } from '../edits/copy.js';
import type { Site } from '../edits/overlay.js';
import type { Span } from '../edits/tracker.js';
import { CLOCK_SLACK_MS } from '../edits/tree-edits.js';
import type { TreeView } from '../edits/view.js';
import { isInside, keptFolder, realPath, relativePath, statsOf } from '../paths/index.js';
import type { RunRequest } from './outcome.js';
import type { Edits } from './tool.js';

const CODE = ['*.js', '*.cjs', '*.mjs', '*.ts', '*.py', '*.rb', '*.php', '*.go'];
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages|vendor)\//;
/** What tools keep for themselves. Vitest 5 and Go write the last two on their first run. */
const CACHE =
  /(?:^|\/)(?:coverage|htmlcov|target|__pycache__|\.(?:git|cache|vite\w*|npm|nx|turbo|tmp|nyc_output))\/|\/\.vitest-secret-token$|\/go\/telemetry\//;

/**
 * A file outside the tree that a run without the edits has tried to read, although it was written
 * since the turn began, or the run was kept from writing it. `accessLog` has what the run has opened.
 */
export function staleFileOutside(
  accessLog: string,
  { writable = [] }: Site,
  { tree, editedSince = Infinity }: RunRequest,
): string | undefined {
  const harmless = [tree.root, ...writable, keptFolder('checks'), '/sys'].map(realPath);
  const isOutside = (path: string): boolean =>
    !CACHE.test(path) && !harmless.some((dir) => isInside(dir, path));
  const entries = accessLog.split('\0');
  const pathsOf = (kind: 'r' | 'w'): string[] =>
    entries
      .filter((entry) => entry.startsWith(kind) && !/^.\/(?:proc|dev)\//.test(entry))
      .map((entry) => realPath(entry.slice(1)))
      .filter(isOutside);
  // `mkdir -p` also tries to make the folders that are there.
  const denied = pathsOf('w').filter((path) => !statsOf(path)?.isDirectory());
  return pathsOf('r').find((path) => {
    const stats = statsOf(path);
    const isRewritten = stats?.isFile() && stats.ctimeMs >= editedSince;
    return isRewritten || denied.some((each) => isInside(each, path));
  });
}

/**
 * The files behind the tree's outward links that were written since `time`. These can be found on
 * systems that keep no access log too.
 */
async function writtenBehindLinks({ root, run }: Edits, time: number): Promise<string[]> {
  const find = async (...args: string[]): Promise<string[]> =>
    String((await run({ file: 'find', args: [...args, '-print0'] })).stdout)
      .split('\0')
      .slice(0, -1);
  const targets = new Set((await find(root, '-type', 'l')).map(realPath));
  const outside = [...targets].filter((path) => !isInside(root, path) && !isInside(path, root));
  if (outside.length === 0) return [];
  const minutes = Math.ceil((Date.now() - time) / 60_000) + 1;
  return (await find(...outside, '-type', 'f', '-mmin', `-${minutes}`))
    .filter((file) => Number(statsOf(file)?.mtimeMs) >= time)
    .map((file) => relativePath(root, file));
}

/**
 * What a run without the edits must replace, and which files it must write anew to be trusted.
 * `commandSpans` are the times of the agent's commands, whose output the run may not make again.
 */
export async function earlierContent(
  undone: Replacements,
  { root, source }: TreeView,
  commandSpans: readonly Span[],
  edits: Edits,
): Promise<Pick<RunRequest, 'replacements' | 'mayBeStale' | 'editedSince'>> {
  const newFiles = [...undone.keys()].filter((path) => !undone.get(path));
  const newNames = new Set(newFiles.map((path) => parse(path).name));
  // Under `prebrief check`, a new file is older than the turn.
  const addedAt = newFiles.reduce(
    (time, path) => Math.min(time, source.beganAt, statsOf(join(root, path))?.birthtimeMs || time),
    Infinity,
  );

  const replacements = new Map(undone);
  const mayBeStale = await writtenBehindLinks(edits, source.beganAt);
  const hasSuspects = newFiles.length + commandSpans.length > 0;
  for (const path of hasSuspects ? await source.states.ignored(CODE) : []) {
    const { birthtimeMs = 0, ctimeMs = 0 } = statsOf(join(root, path)) ?? {};
    // A compiler leaves the output of a source that is gone, so a new test would still run.
    const mayBeLeftOver = birthtimeMs + CLOCK_SLACK_MS >= addedAt && !INSTALLED.test(path);
    const isByAgent = commandSpans.some(
      ({ from, to }) => from <= ctimeMs + CLOCK_SLACK_MS && ctimeMs <= to,
    );
    if (mayBeLeftOver && newNames.has(parse(path).name)) replacements.set(path, undefined);
    else if (mayBeLeftOver || isByAgent) mayBeStale.push(path);
  }
  return {
    replacements,
    mayBeStale: mayBeStale.filter((path) => !CACHE.test(path)),
    editedSince: source.beganAt,
  };
}
