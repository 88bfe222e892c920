// The lint and type commands that a project has itself: package scripts, recipes and nx's targets.
import type { Folder, ProjectCommand } from '@prebrief/kit/edits';
import {
  packageManagerOf,
  pythonEnvironment,
  readManifest,
  recipesIn,
  stepsOf,
} from '@prebrief/kit/packages';
import { wordsIn } from '@prebrief/kit/shell';
import { DOCUMENT, lacking, mayRewrite, SCRIPT } from './programs.js';

/** The usual names, the likeliest first. */
const NAMES = {
  lint: ['lint:check', 'lint', 'test:lint', 'check:lint', 'eslint'],
  type: [
    'typecheck',
    'type-check',
    'check-types',
    'check:types',
    'test:types',
    'lint:types',
    'tsc',
    'mypy',
  ],
};
const IN_ALL_MEMBERS: Record<string, string> = { pnpm: 'pnpm -r run', bun: "bun run --filter '*'" };
const PLACEHOLDER = /^(?:echo|exit|true)\b/;

/** Whether a step runs a script in each member of a workspace. */
export const fansOut = (step: string): boolean =>
  /^(?:(?:pnpm |yarn )?(?:turbo|nx|lerna) |(?:npm|pnpm|yarn|bun)\b.* (?:-r|-ws|--recursive|--filter|-{0,2}workspaces)\b)/.test(
    step,
  );

export interface OwnCommand extends ProjectCommand {
  /** What it is seen to do, in the members of a workspace too. */
  steps: string[];
}

/** For each name that the folder has something under, the lines that would run it. */
function linesFor(
  names: readonly string[],
  { dir, root, env, text }: Folder,
  members: readonly string[],
): string[][] {
  const manager = packageManagerOf(dir, root, env);
  const { scripts } = readManifest(dir);
  const defined = {
    make: recipesIn('make', dir),
    just: recipesIn('just', dir),
    [`${manager} run`]: new Set(Object.keys(scripts)),
  };
  const own = names.map((name) =>
    Object.entries(defined).flatMap(([runner, known]) =>
      known.has(name) ? `${runner} ${name}` : [],
    ),
  );
  const nx = `${manager === 'npm' ? 'npx --no' : manager} nx run-many -t`;
  // Yarn 1 has no way to pass over a member that lacks the script.
  const byDefault = text('.yarnrc.yml')
    ? 'yarn workspaces foreach -A run'
    : 'npm run --workspaces --if-present';
  const ofMembers = members.flatMap((member) => Object.keys(readManifest(member).scripts));
  const inWorkspace = names.map((name) => {
    if (text('nx.json').includes(`"${name}"`)) return [`${nx} ${name}`];
    return ofMembers.includes(name) ? [`${IN_ALL_MEMBERS[manager] ?? byDefault} ${name}`] : [];
  });
  return (own.flat().length > 0 ? own : inWorkspace).filter(({ length }) => length > 0);
}

export function ownCommandsIn(folder: Folder, members: readonly string[]): OwnCommand[] {
  const { dir, root, env } = folder;
  const found: OwnCommand[] = [];
  // Only in these frameworks is `check` sure to mean the types.
  const check = /(?:svelte-|astro )check/.test(readManifest(dir).scripts.check ?? '')
    ? ['check']
    : [];
  // Lint comes first, since it may include the types.
  for (const kind of ['lint', 'type'] as const) {
    const [lines = [], ...others] = linesFor(
      kind === 'type' ? [...NAMES.type, ...check] : NAMES.lint,
      folder,
      members,
    );
    for (const line of lines) {
      const own = stepsOf(line, dir);
      const addsNothing = own.every(
        (step) => PLACEHOLDER.test(step) || found.some(({ steps }) => steps.includes(step)),
      );
      if (addsNothing || /--watch\b/.test(own.join())) continue;
      const tasks = own.filter(fansOut).flatMap(wordsIn);
      const isRecipe = /^(?:make|just) /.test(line);
      found.push({
        line,
        kind,
        steps: [...own, ...members.flatMap((member) => stepsOfTasks(tasks, member))],
        env: pythonEnvironment(dir, root, env).env,
        sources: isRecipe ? undefined : SCRIPT,
        skips: kind === 'type' ? DOCUMENT : undefined,
        mayRewrite: isRecipe || mayRewrite(own),
        others: others.flat(),
        lacks: lacking(line, env),
      });
    }
  }
  return found;
}

/** The steps of those of a member's scripts that are among `tasks`. */
export function stepsOfTasks(tasks: readonly string[], member: string): string[] {
  const { scripts } = readManifest(member);
  return tasks.flatMap((task) => (scripts[task] ? stepsOf(`npm run ${task}`, member) : []));
}
