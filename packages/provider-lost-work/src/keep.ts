import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Change, Version } from '@prebrief/kit/edits';
import { keepLoss, makeLossFolder, tidyLosses } from '@prebrief/kit/losses';
import { statsOf } from '@prebrief/kit/paths';
import { hasNode } from '@prebrief/kit/shell';
import { idsInGit } from './history.js';
import { identityOf, isIntact, LARGEST_IN_STATE } from './large.js';
import { idOf, type Snapshot, type Tree } from './tree.js';

/** How sure it is that a command of the agent's caused a loss. With `none`, nobody is told. */
export type Blame = 'certain' | 'possible' | 'none';

/** What the user and the model should hear of. */
export interface Report {
  lost: string[];
  notKept: string[];
  blame: Blame;
}

/** A command, with the tree as it found it. */
export interface Call {
  command: string;
  snapshot: Snapshot;
}

function bytesAt(folder: string, path: string): Buffer {
  const file = join(folder, path);
  const stats = statsOf(file);
  if (stats?.isSymbolicLink()) return readlinkSync(file, 'buffer');
  return stats?.isFile() ? readFileSync(file) : Buffer.alloc(0);
}

const earlierVersions = (changes: readonly Change[]): [string, Version][] =>
  changes.flatMap(({ path, before }) => (before ? [[path, before]] : []));

/**
 * Keeps the content that was in the tree before a call, and is neither in its present `state` nor in
 * git. All of it is kept, so a wrong guess at what was intended can cost a message, but no work.
 */
export async function keepVanished(
  tree: Tree,
  { command, snapshot }: Call,
  state: string,
  hasLostHistory: boolean,
  blame: Blame,
  isScratch: (path: string) => boolean,
): Promise<Report> {
  const { states, place, spare } = tree;
  const { cwd: root, env } = place;
  const { uncommitted } = snapshot;
  const report: Report = { lost: [], notKept: [], blame };
  const mayBeTold = blame !== 'none';
  const hasGitRun = tree.gitStamp() !== snapshot.gitStamp;
  const changes = await states.changes(snapshot.state, state);
  /** The content that is at a new place, as after a move. */
  const arrived = new Set(
    changes.map(({ before, after }) => after?.id !== before?.id && after?.id),
  );
  const changedPaths = new Set(changes.map(({ path }) => path));
  /** The uncommitted content that is still at its old place. */
  const stayed = new Set(
    [...uncommitted.values()].map(({ path, after }) => !changedPaths.has(path) && after?.id),
  );
  // If git has not run and nobody is told of the loss, a needless copy does no harm. Keeping every
  // vanished file is then quicker than asking git which of them it still has.
  const inGit = mayBeTold || hasGitRun ? await idsInGit(place) : new Set<string>();
  const hasSpare = hasLostHistory && spare;
  const touched = changes.filter(({ path }) => hasSpare || uncommitted.has(path));

  // A file is not reported if a parallel command's report has named it, or a restore wrote it.
  const meanwhile = tidyLosses(env).filter(
    (loss) => loss.root === root && loss.time >= snapshot.time,
  );
  const told = new Set(
    meanwhile.flatMap((loss) =>
      !loss.isQuiet || loss.command === 'prebrief restore' ? loss.paths : [],
    ),
  );

  const isNews = (path: string): boolean => mayBeTold && !isScratch(path) && !told.has(path);

  const folder = makeLossFolder(env);
  const files = join(folder, 'files');
  const committed = join(folder, 'committed');
  await states.copyTo(files, earlierVersions(touched));
  const rewritten = touched.flatMap(({ path, after }) => (after && uncommitted.get(path)) ?? []);
  if (mayBeTold) await states.copyTo(committed, earlierVersions(rewritten));

  const identities = new Set(changes.map(({ path }) => identityOf(statsOf(join(root, path)))));
  const paths: string[] = [];
  let bytes = 0;
  let hasVanished = false;
  for (const { path, before, after } of touched) {
    if (!before || before.id === after?.id) continue;
    const stats = uncommitted.get(path)?.stats;
    const copy = join(files, path);
    if (stats && stats.size > LARGEST_IN_STATE) {
      const held = join(tree.folder, 'large', identityOf(stats));
      const now = statsOf(join(root, path));
      // A large file is too slow to compare, so one that keeps half of its size counts as edited.
      const isEdited = now?.ino === stats.ino && now.size * 2 > stats.size;
      if (isEdited || identities.has(identityOf(stats))) continue;
      if (!isIntact(held, stats)) {
        if (isNews(path)) report.notKept.push(path);
        continue;
      }
      // Hashing it is slow, and only a command that ran git can have committed or stashed it.
      const id =
        hasGitRun &&
        (await tree.repository?.read('hash-object', '-t', 'blob', held).catch(() => ''));
      if (id && inGit.has(id.trim())) continue;
      mkdirSync(dirname(copy), { recursive: true });
      linkSync(held, copy);
      paths.push(path);
      bytes += stats.size;
      hasVanished = true;
      if (isNews(path)) report.lost.push(path);
      continue;
    }
    if (!statsOf(copy)) continue;
    const content = bytesAt(files, path);
    // Git may have stored the file with other line endings.
    const cleaned = Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
    const isSafe =
      arrived.has(before.id) || inGit.has(before.id) || inGit.has(idOf('blob', cleaned, state));
    if (isSafe && (content.length > 0 || after)) {
      rmSync(copy);
      continue;
    }
    // Git records only whether a file is executable.
    if (stats?.isFile()) chmodSync(copy, stats.mode);
    paths.push(path);
    bytes += content.length;
    // An empty file or a duplicate is no loss in itself, but it comes back with the rest.
    if (content.length === 0 || stayed.has(before.id)) continue;
    hasVanished = true;
    if (!isNews(path)) continue;
    const now = bytesAt(root, path);
    // An edit may well lead back to the committed text, as when the agent mends what it broke.
    const isWiped = editsInPlace(command, path)
      ? isMostlyGone(content, now)
      : !after ||
        snapshot.inGit.has(after.id) ||
        isOverwritten(content, now, bytesAt(committed, path));
    if (isWiped) report.lost.push(path);
  }
  rmSync(committed, { recursive: true, force: true });

  if (hasSpare) {
    renameSync(spare, join(files, '.git'));
    paths.unshift('.git');
    report.lost.unshift('.git');
    const names = readdirSync(join(files, '.git'), { recursive: true, encoding: 'utf8' });
    for (const name of names) bytes += statsOf(join(files, '.git', name))?.size ?? 0;
  }
  if (hasLostHistory && !spare && !existsSync(tree.repository?.commonDir ?? ''))
    report.notKept.unshift('.git');
  if (hasVanished || hasSpare)
    keepLoss({ folder, root, command, paths, bytes, isQuiet: report.lost.length === 0 });
  else rmSync(folder, { recursive: true });
  return report;
}

/** Letters and digits alone are compared, since a formatter changes little else. */
const wordsOf = (bytes: Buffer): string[] =>
  bytes.toString('latin1').match(/[\w\x80-\xff]+/g) ?? [];

/** How many of `words` have no counterpart in `others`. */
function missing(words: readonly string[], others: readonly string[]): number {
  const counts = new Map<string, number>();
  for (const word of others) counts.set(word, (counts.get(word) ?? 0) + 1);
  return words.filter((word) => {
    const count = counts.get(word) ?? 0;
    counts.set(word, count - 1);
    return count <= 0;
  }).length;
}

/** Whether a line has `sed -i` or `perl -i`, names the file, and has no git to revert it. */
function editsInPlace(line: string, path: string): boolean {
  const hasCommand = (test: (words: string[]) => boolean): boolean =>
    hasNode(line, (node) => node.kind === 'command' && test(node.words));
  // The program may stand behind another, as in `xargs sed -i`.
  const isEdit = (words: string[]): boolean =>
    words.some((word) => /^(sed|perl)$/.test(word)) && words.some((word) => /^-\w*i/.test(word));
  return (
    line.includes(basename(path)) &&
    hasCommand(isEdit) &&
    !hasCommand((words) => words.includes('git'))
  );
}

function isMostlyGone(before: Buffer, after: Buffer): boolean {
  const earlier = wordsOf(before);
  return after.length === 0 || missing(earlier, wordsOf(after)) * 2 > earlier.length;
}

/**
 * Tells an overwritten file from an edited one. It was overwritten if most of its words are gone,
 * or if it is now more like the committed file than like itself.
 */
function isOverwritten(before: Buffer, after: Buffer, committed: Buffer): boolean {
  const earlier = wordsOf(before);
  const later = wordsOf(after);
  const distanceTo = (words: string[]): number => missing(words, later) + missing(later, words);
  return isMostlyGone(before, after) || distanceTo(wordsOf(committed)) < distanceTo(earlier);
}
