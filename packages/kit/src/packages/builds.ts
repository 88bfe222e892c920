// In a workspace whose packages import each other through an ignored `dist`, a check sees an edit
// only after a build.
import { join, relative } from 'node:path';
import { isInside, isStale, stampOf } from '../paths/index.js';
import { shellWord } from '../process/shell.js';
import type { Edits } from '../verdict/tool.js';
import { readManifest } from './manifest.js';
import { packageManagerOf } from './programs.js';
import { membersOf, workspaceOf } from './workspace.js';

const NO_INPUT = /\.md$|[._-](?:test|spec)\.\w+$|\/(?:tests?|__tests__)\//;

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
  const { main, module, types, exports } = readManifest(member);
  const paths =
    JSON.stringify([main, module, types, exports]).match(/[^"*]+\.[cm]?[jt]s(?=")/g) ?? [];
  return paths.map((path) => join(member, path));
}

/**
 * The line that builds the packages that others import, if the output of one is older than its
 * source. It serves as a tool's `build`. `isUsedAsSource` names the members whose output the
 * command doesn't read. `checked` is the package that the command checks.
 */
export async function workspaceBuild(
  { command: { dir }, root, files, env, run }: Edits,
  isUsedAsSource: (member: string, outputs: readonly string[], commandDir: string) => boolean,
  checked: string = dir,
): Promise<string | undefined> {
  const workspace = workspaceOf(dir, root);
  const members = membersOf(workspace);
  const imported = importedBy(workspace === checked ? [checked, ...members] : [checked], members);
  const buildable = imported.filter((member) => readManifest(member).scripts.build);
  if (buildable.length === 0) return undefined;

  const git = async (...args: string[]): Promise<string[]> =>
    (await run({ file: 'git', args: ['-c', 'core.quotePath=false', ...args] })).stdout
      .toString()
      .split('\n')
      .filter(Boolean);
  const ignored = await git('check-ignore', '--', ...buildable.flatMap(entriesOf));
  const sources = (await git('ls-files', '-co', '--exclude-standard', '--', ...buildable)).map(
    (path) => join(dir, path),
  );
  const outputsOf = (member: string): string[] =>
    ignored.filter((entry) => isInside(member, entry));
  const built = buildable.filter((member) => outputsOf(member).length > 0);
  const isOutdated = (member: string): boolean => {
    const present = outputsOf(member).filter(stampOf);
    const isInput = (file: string): boolean =>
      isInside(member, file) && !NO_INPUT.test(file.slice(member.length));
    const hasChanged =
      present.length === 0 || files.some(isInput) || isStale(present, sources.filter(isInput));
    return hasChanged && !isUsedAsSource(member, outputsOf(member), dir);
  };
  const outdated = built.filter(isOutdated);
  // A package that imports an outdated one may have bundled it.
  const needed = built.filter((member) =>
    [member, ...importedBy([member], members)].some((each) => outdated.includes(each)),
  );
  const manager = packageManagerOf(dir, root, env);
  const steps = needed.map(
    (member) => `(cd ${shellWord(relative(dir, member))} && ${manager} run build)`,
  );
  return steps.join(' && ') || undefined;
}
