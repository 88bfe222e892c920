// Chooses a folder's commands: the project's own, and the plain command of each checker that those don't cover.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Folder, ProjectCommand } from '@prebrief/kit/edits';
import { isOnPath, packageManagerOf, pythonEnvironment, readManifest } from '@prebrief/kit/packages';
import { ancestors, relativePath } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import type { ToolName } from './options.js';
import { CHECKERS, type CheckerProgram, programOf, SCRIPT } from './programs.js';
import { fansOut, recipeOf, stepsOf } from './steps.js';
import { membersOf } from './workspace.js';

/** The usual names of scripts and recipes, the likeliest first. Lint comes first, since it may include the types. */
const NAMES = {
  lint: ['lint:check', 'lint', 'test:lint', 'check:lint', 'eslint'],
  type: ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'lint:types', 'types', 'tsc', 'mypy'],
};
const KINDS = ['lint', 'type'] as const;
const DOCUMENT = /\.(?:md|markdown|rst|adoc|txt)$/i;
const IN_ALL_MEMBERS: Record<string, string> = {
  npm: 'npm run --workspaces --if-present',
  pnpm: 'pnpm -r run',
  bun: "bun run --filter '*'",
};

/** A command of the project's, with what it is seen to do. */
interface OwnCommand extends ProjectCommand {
  steps: string[];
  /** It goes through the members of a workspace. */
  isForMembers: boolean;
}

const checkersIn = (steps: readonly string[]): CheckerProgram[] =>
  CHECKERS.filter(({ starts }) => steps.some((step) => starts.test(step)));

/** A command may write unless it is one of those few that plainly can't. */
const mayRewrite = (steps: readonly string[]): boolean =>
  !steps.every((step) => programOf(step)?.onlyReads?.(step) && !/[$`>&]/.test(step));

/** The lines that would run a script or a recipe of this name in `dir`. */
function linesFor(name: string, dir: string, root: string, members: readonly string[]): string[] {
  const manager = packageManagerOf(dir, root);
  const hasScript = (folder: string): boolean => name in readManifest(folder).scripts;
  const recipes = (['make', 'just'] as const).filter((runner) => recipeOf(runner, name, dir));
  const lines = recipes.map((runner) => `${runner} ${name}`);
  if (hasScript(dir)) return [...lines, `${manager} run ${name}`];
  const nx = manager === 'npm' ? 'npx' : manager;
  if (readText(join(dir, 'nx.json')).includes(`"${name}"`)) return [...lines, `${nx} nx run-many -t ${name}`];
  if (!members.some(hasScript)) return lines;
  const yarn = existsSync(join(dir, '.yarnrc.yml')) ? 'yarn workspaces foreach -A run' : IN_ALL_MEMBERS.npm;
  return [...lines, `${IN_ALL_MEMBERS[manager] ?? yarn} ${name}`];
}

function ownCommandsIn(dir: string, { root, env }: Folder): OwnCommand[] {
  const members = membersOf(dir);
  const found: OwnCommand[] = [];
  for (const kind of KINDS) {
    const byName = NAMES[kind].map((name) => linesFor(name, dir, root, members)).filter(({ length }) => length > 0);
    // A root's own script comes before those that only its members have.
    const [lines = [], ...others] = byName.sort((a, b) => Number(a.every(fansOut)) - Number(b.every(fansOut)));
    for (const line of lines) {
      const own = stepsOf(line, dir);
      const isCovered = own.every((step) => found.some(({ steps }) => steps.includes(step)));
      if (isCovered || own.some((step) => / --watch\b/.test(step))) continue;
      const tasks = own.filter(fansOut).flatMap((step) => step.split(' '));
      const ofMember = (member: string): string[] =>
        tasks.flatMap((task) => stepsOf(readManifest(member).scripts[task] ?? '', member));
      const isRecipe = /^(?:make|just) /.test(line);
      found.push({
        line,
        kind,
        steps: [...own, ...members.flatMap(ofMember)],
        isForMembers: tasks.length > 0,
        env: pythonEnvironment(dir, root, env).env,
        sources: isRecipe ? undefined : SCRIPT,
        skips: kind === 'type' ? DOCUMENT : undefined,
        mayRewrite: isRecipe || mayRewrite(own),
        others: others.flat(),
        lacks: lacking(line.split(' ')[0] ?? '', env),
      });
    }
  }
  return found;
}

function lacking(program: string, env: Folder['env'], fix = `Install ${program}.`): ProjectCommand['lacks'] {
  return isOnPath(program, env) ? undefined : { code: 'checker-missing', message: `${program} is not installed.`, fix };
}

/** `PATH`, after the programs of the packages that are installed for `dir`. */
export const pathFrom = (dir: string, env: Folder['env']): string =>
  [...ancestors(dir).map((each) => join(each, 'node_modules/.bin')), env.PATH].join(delimiter);

function plainCommand(checker: CheckerProgram, folder: Folder): ProjectCommand {
  const { kind, home, sources, name, install = name } = checker;
  const { dir, root } = folder;
  const line = checker.line(folder);
  const python = home === 'python' ? pythonEnvironment(dir, root, folder.env) : undefined;
  const isPlugAndPlay = home === 'node' && ancestors(dir, root).some((each) => existsSync(join(each, '.pnp.cjs')));
  const prefix = isPlugAndPlay ? 'yarn ' : (python?.prefix ?? '');
  const env = { ...python?.env, PATH: pathFrom(dir, { ...folder.env, ...python?.env }) };
  const fix = `Install ${install}, or leave "${name}" out of the entry's "tools".`;
  return {
    line: prefix + line,
    kind,
    env,
    sources,
    skips: DOCUMENT,
    mayRewrite: checker.writes?.(folder),
    lacks: lacking((prefix + line).split(' ')[0] ?? '', env, fix),
  };
}

/** Whether a command of the project's does a checker's work, or is the project's choice in its place. */
function covers({ steps, kind, sources }: OwnCommand, checker: CheckerProgram): boolean {
  const named = checkersIn(steps);
  if (named.some((each) => each === checker || each.replaces?.includes(checker.name))) return true;
  if (checker.name === 'tsc' && named.some(({ kind, home }) => kind === 'type' && home === 'node')) return true;
  const languages = named.length > 0 ? named.map((each) => each.sources) : [sources ?? checker.sources];
  return kind === checker.kind && languages.includes(checker.sources);
}

const folderAt = (dir: string, from: Folder): Folder => {
  const below = (path: string): string => `${relativePath(from.dir, dir) || '.'}/${path}`;
  return { ...from, dir, has: (...paths) => from.has(...paths.map(below)), text: (path) => from.text(below(path)) };
};

/** `wanted` are the entry's `tools`. */
export function commandsIn(folder: Folder, wanted: readonly ToolName[]): ProjectCommand[] {
  const { dir, root } = folder;
  const isWanted = ({ name }: CheckerProgram): boolean => wanted.length === 0 || wanted.includes(name);
  const isAllowed = ({ steps }: OwnCommand): boolean =>
    wanted.length === 0 || (checkersIn(steps).length > 0 && checkersIn(steps).every(isWanted));
  if (!folder.has(...SIGNS) && !folder.isProject) return [];

  const above = ancestors(dir, root).slice(1);
  const workspace = above.find((each) => membersOf(each).includes(dir));
  const outer = above.flatMap((each) => ownCommandsIn(each, folder)).filter(isAllowed);
  const isRunFromAbove = ({ kind }: OwnCommand): boolean =>
    outer.some((each) => each.kind === kind && each.isForMembers && (workspace || folder.has('project.json')));
  const own = ownCommandsIn(dir, folder).filter((each) => isAllowed(each) && !isRunFromAbove(each));

  const plainIn = (place: Folder, around: readonly OwnCommand[]): CheckerProgram[] => {
    const isNamed = ({ name, kind, home }: CheckerProgram): boolean =>
      place.isProject && wanted.includes(name) && (kind === 'lint' || home === 'python') && home !== 'system';
    const configured = CHECKERS.filter((each) => isWanted(each) && (each.isConfigured(place) || isNamed(each)));
    const isReplaced = (checker: CheckerProgram, index: number): boolean =>
      configured.slice(0, index).some(({ replaces }) => replaces?.includes(checker.name));
    return configured.filter((each, index) => !isReplaced(each, index) && !around.some((own) => covers(own, each)));
  };
  // An edit to one member can break the types of another, so the workspace's root has the checks of all.
  const isCheckedByRoot = ({ kind, home }: CheckerProgram): boolean => kind === 'type' && home === 'node';
  const isInCargoWorkspace = above.some((each) => /^\[workspace\]/m.test(readText(join(each, 'Cargo.toml'))));
  const plain = plainIn(folder, [...own, ...outer.filter((each) => workspace || !each.sources)]).filter(
    (each) => !(workspace && isCheckedByRoot(each)) && !(isInCargoWorkspace && each.sources.test('.rs')),
  );
  const commands = plain.map((checker) => plainCommand(checker, folder));
  const ofMembers = membersOf(dir).flatMap((member) => {
    const place = { ...folderAt(member, folder), isProject: false };
    const checkers = plainIn(place, own).filter(isCheckedByRoot);
    return checkers.map((checker) => {
      const command = plainCommand(checker, place);
      const path = shellWord(relativePath(dir, member));
      return { ...command, line: `${command.line} ${command.line.endsWith('--build') ? '' : '-p '}${path}` };
    });
  });
  const isBuiltWhole = commands.some(({ line }) => line.endsWith('--build'));
  return [...own, ...commands, ...(isBuiltWhole ? [] : ofMembers)];
}

/** A folder with none of these has no check of its own. */
const SIGNS = [
  ...['package.json', 'tsconfig.json', 'pyproject.toml', 'setup.cfg', 'ruff.toml', '.ruff.toml', 'mypy.ini'],
  ...['pyrightconfig.json', 'Cargo.toml', 'go.mod', 'Makefile', 'justfile'],
];
