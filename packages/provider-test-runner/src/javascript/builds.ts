// In a workspace whose packages import each other through an ignored `dist`, tests see an edit only after a build.
import { dirname, join, relative } from 'node:path';
import type { Edits } from '@prebrief/kit/edits';
import { packageManagerOf, readManifest } from '@prebrief/kit/packages';
import { isInside, isStale, stampOf } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import type { RunnerRecord } from './probe.js';
import { membersOf, workspaceOf } from './workspace.js';

const BUILDS_ITSELF = /\b(?:turbo|nx|wireit|build|compile|tsc (?:-b|--build))\b/;
const NO_INPUT = /\.md$|[._-](?:test|spec)\.\w+$|\/(?:tests?|__tests__)\//;

/** The runners of each command's last run, by the command's folder. */
const lastRunners = new Map<string, Pick<RunnerRecord, 'dir' | 'modules'>[]>();

export function noteLoadedFiles(commandDir: string, records: readonly RunnerRecord[]): void {
  lastRunners.set(
    commandDir,
    records.map(({ dir, modules, failures }) => ({
      dir,
      modules: failures.every(({ test }) => test) ? modules : undefined,
    })),
  );
}

/** Whether the last run has shown that the tests take this package from its source, as through an alias. */
function isUsedAsSource(member: string, entries: readonly string[], commandDir: string): boolean {
  const runners = lastRunners.get(commandDir) ?? [];
  const loaded = runners.flatMap(({ dir, modules = [] }) => (isInside(member, dir) ? [] : modules));
  const isOutput = (file: string): boolean => entries.some((entry) => isInside(dirname(entry), file));
  return (
    runners.every(({ modules }) => modules) && loaded.some((file) => isInside(member, file)) && !loaded.some(isOutput)
  );
}

function dependenciesOf(dir: string): string[] {
  const { dependencies, devDependencies, peerDependencies } = readManifest(dir);
  return Object.keys(Object.assign({}, dependencies, devDependencies, peerDependencies));
}

/** The members that `dirs` import, directly or not, each after those that it imports itself. */
function importedBy(dirs: readonly string[], members: readonly string[]): string[] {
  const byName = new Map(members.map((member) => [readManifest(member).name, member]));
  const seen = new Set<string>();
  const visit = (dir: string): string[] =>
    dependenciesOf(dir).flatMap((name) => {
      const member = byName.get(name);
      if (!member || seen.has(member)) return [];
      seen.add(member);
      return [...visit(member), member];
    });
  return dirs.flatMap(visit);
}

function entriesOf(member: string): string[] {
  const { main, module, exports } = readManifest(member);
  const paths = JSON.stringify([main, module, exports]).match(/[^"*]+\.[cm]?js(?=")/g) ?? [];
  return paths.map((path) => join(member, path));
}

/** The line that builds the packages that others import, if the output of one is older than its source. */
export async function buildFor({ command, root, files, run }: Edits): Promise<string | undefined> {
  const { dir, line } = command;
  const { test, pretest } = readManifest(dir).scripts;
  if (BUILDS_ITSELF.test(`${line} ${pretest} ${test}`)) return undefined;
  const workspace = workspaceOf(dir, root);
  const members = membersOf(workspace);
  const imported = importedBy(workspace === dir ? [dir, ...members] : [dir], members);
  const buildable = imported.filter((member) => readManifest(member).scripts.build);
  if (buildable.length === 0) return undefined;

  const git = async (...args: string[]): Promise<string[]> =>
    (await run({ file: 'git', args: ['-c', 'core.quotePath=false', ...args] })).stdout
      .toString()
      .split('\n')
      .filter(Boolean);
  const ignored = await git('check-ignore', '--', ...buildable.flatMap(entriesOf));
  const sources = (await git('ls-files', '-co', '--exclude-standard', '--', ...buildable)).map((path) =>
    join(dir, path),
  );
  const outputsOf = (member: string): string[] => ignored.filter((entry) => isInside(member, entry));
  const built = buildable.filter((member) => outputsOf(member).length > 0);
  const isOutdated = (member: string): boolean => {
    const present = outputsOf(member).filter(stampOf);
    const isInput = (file: string): boolean => isInside(member, file) && !NO_INPUT.test(file.slice(member.length));
    const hasChanged = present.length === 0 || files.some(isInput) || isStale(present, sources.filter(isInput));
    return hasChanged && !isUsedAsSource(member, outputsOf(member), dir);
  };
  const outdated = built.filter(isOutdated);
  // A package that imports an outdated one may have bundled it.
  const needed = built.filter((member) =>
    [member, ...importedBy([member], members)].some((each) => outdated.includes(each)),
  );
  const manager = packageManagerOf(dir, root);
  const steps = needed.map((member) => `(cd ${shellWord(relative(dir, member))} && ${manager} run build)`);
  return steps.join(' && ') || undefined;
}
