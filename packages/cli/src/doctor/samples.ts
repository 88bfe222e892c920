import { appendFileSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { runCommand } from '@prebrief/kit/process';
import type { SampleEdit } from '@prebrief/runtime';
import { NOT_OWN } from '../providers/workspace.js';

const LANGUAGES = [
  /\.([cm]?[jt]sx?|vue|svelte)$/,
  /\.py$/,
  /\.go$/,
  /\.rs$/,
  /\.(java|kt|scala|rb|php|cs|swift|exs?|dart|c|cc|cpp)$/,
];
const NOT_SOURCE =
  /(^|[/._-])(tests?|specs?|e2e|bench\w*|docs?|scripts?|tools|config|conftest|setup|build|min|d)[/._-]/;
/** A language with less than this share of the code is some tool's, and its runner may well be absent. */
const LEAST_SHARE = 0.1;

/** For each of the project's languages, the source that is likeliest to have tests: one that a test is named after. */
export function samplesOf(paths: readonly string[], sizeOf: (path: string) => number): string[] {
  const own = paths.filter((path) => !path.split('/').some((step) => NOT_OWN.test(step)));
  const stem = (path: string): string => basename(path, extname(path)).replace(/^test[_-]|^_|[._-](test|spec)$/g, '');
  const tested = new Set(own.filter((path) => /test|spec/.test(path)).map(stem));
  const isTested = (path: string): number => Number(tested.has(stem(path)));
  const groups = LANGUAGES.map((ending) => own.filter((path) => ending.test(path)));
  const total = groups.flat().length;
  const chosen = groups.filter(({ length }) => length > 0 && length >= total * LEAST_SHARE);
  return (chosen.length > 0 ? chosen : [own]).flatMap((group) => {
    const sources = group.filter((path) => !NOT_SOURCE.test(path));
    const sized = (sources.length > 0 ? sources : group).map((path) => ({ path, size: sizeOf(path) }));
    const best = sized
      .filter(({ size }) => size > 0)
      .sort((a, b) => isTested(b.path) - isTested(a.path) || b.size - a.size);
    return best[0]?.path ?? [];
  });
}

/**
 * In a copy of the tree, commits all as it is but for a blank line more in a few sources. What then differs from that
 * commit is an edit that breaks nothing, and that leaves each file as the user has it.
 */
export async function editSamples(root: string, dir: string): Promise<{ base: string; edits: SampleEdit[] }> {
  const git = async (...args: string[]): Promise<string> => {
    const own = ['user.name=prebrief', 'user.email=', 'core.hooksPath=/dev/null'].flatMap((each) => ['-c', each]);
    // Should the copy have no repository, git must not find another above it.
    const env = { ...process.env, GIT_DIR: join(root, '.git'), GIT_WORK_TREE: root };
    const run = await runCommand({
      file: 'git',
      args: [...own, ...args],
      cwd: dir,
      env,
      deadline: Date.now() + 60_000,
    });
    if (run.exitCode !== 0) throw new Error(run.stderr.toString().trim() || 'git failed');
    return run.stdout.toString().trim();
  };
  const sizeOf = (path: string): number => {
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < 200_000 ? stats.size : 0;
  };
  const paths = (await git('ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0').filter(Boolean);
  const samples = samplesOf(paths, sizeOf).map((path) => ({
    file: join(dir, path),
    bytes: readFileSync(join(dir, path)),
  }));
  for (const { file } of samples) appendFileSync(file, '\n');
  await git('add', '--all', ':/');
  const base = await git('commit-tree', '--no-gpg-sign', '-p', 'HEAD', '-m', 'Trial', await git('write-tree'));
  await git('update-ref', 'HEAD', base);
  for (const { file, bytes } of samples) writeFileSync(file, bytes);
  return { base, edits: samples.map(({ file }) => ({ file, removed: '\n', added: '' })) };
}
