// `make` and `just`, which start other runners. The command runs as it is. Its file is read only to
// see that the target is there, and after a failure to see whether the failed step was the last.
import { join } from 'node:path';
import type { Tool } from '@prebrief/kit/edits';
import { readManifest, recipesIn } from '@prebrief/kit/packages';
import { wordsIn } from '@prebrief/kit/shell';
import { readText } from '@prebrief/kit/text';

const TARGETS = ['test', 'tests', 'check'];
/** make 3.81, which macOS has, doesn't give the line. */
const MAKE_ERROR =
  /^g?make(?:\[\d+\])?: \*\*\* \[(?:.+:(?<line>\d+): )?(?<target>.+)\] .*(?:\n.*: Leaving directory [`'](?<dir>.+)')?/gm;
const JUST_ERROR = /^error: recipe `(?<target>.+)` failed(?: on line (?<line>\d+))?/gim;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
/** Variables may refer to each other in a circle. */
const DEEPEST_VARIABLE = 4;

/** What make or just has said of a recipe that failed. */
interface FailedRecipe {
  program: 'make' | 'just';
  /** Where the message begins in the output. */
  index: number;
  target?: string;
  line?: string;
  /** The folder of a make that another has started. */
  dir?: string;
}

/** In the order of the output. */
export function failedRecipesIn(output: string): FailedRecipe[] {
  const of = (program: FailedRecipe['program'], pattern: RegExp): FailedRecipe[] =>
    [...output.matchAll(pattern)].map(({ index, groups }) => ({ ...groups, program, index }));
  return [...of('make', MAKE_ERROR), ...of('just', JUST_ERROR)].sort((a, b) => a.index - b.index);
}

/** A line of a recipe, in which a variable such as `$(GO)` has the value that the Makefile gives it. */
function withValues(line: string, makefile: string, depth = 0): string {
  return line.replace(/\$[({](\w+)[)}]/g, (_, name: string) => {
    const value = new RegExp(`^(?:export )?${name}\\s*[:?]*=(.*)`, 'm').exec(makefile)?.[1] ?? '';
    if (name === 'MAKE') return 'make';
    return depth < DEEPEST_VARIABLE ? withValues(value.trim(), makefile, depth + 1) : name;
  });
}

/**
 * The line that has failed, if it is the last of all that `call`, such as `make test`, had to run.
 * Otherwise, and in any doubt, it is empty.
 */
export function failedLastLine(failure: FailedRecipe, call: string, dir: string): string {
  const { program, target, line } = failure;
  const recipes = recipesIn(program, dir);
  const linesOf = (name = '') =>
    recipes.get(name)?.lines.filter(({ text }) => !/^\s*@?echo /.test(text)) ?? [];
  const firstTarget = [...recipes.keys()].find((name) => !name.startsWith('.'));
  const goal = wordsIn(call).findLast((word) => recipes.has(word)) ?? firstTarget;
  const needs = recipes.get(goal ?? '')?.needs ?? [];
  const lastTarget = linesOf(goal).length > 0 ? goal : needs.at(-1);
  const lines = linesOf(target);
  const last = lines.at(-1);
  // In a justfile, the recipes after `&&` run last.
  if (!last || target !== lastTarget || needs.includes('&&')) return '';
  const isAtLast = lines.length === 1 || Number(line) >= last.number;
  const makefile = MAKEFILES.map((name) => readText(join(dir, name))).join('\n');
  return isAtLast ? withValues(last.text, makefile) : '';
}

export const make: Tool = {
  name: 'make',
  find({ dir, has, text }) {
    if (!has(...MAKEFILES)) return undefined;
    const recipes = recipesIn('make', dir);
    const [target, ...others] = TARGETS.filter((name) => recipes.has(name));
    // The `test` target that CMake generates builds nothing first.
    if (!target || text('Makefile').startsWith('# CMAKE generated')) return undefined;
    // In a Makefile that never speaks of tests, `check` may be a linter or a formatter.
    const isUmbrella = /test/i.test(JSON.stringify([...recipes]));
    others.push(...[...recipes.keys()].filter((name) => /^test[_-][\w-]+$/.test(name)));
    return {
      line: `make ${target}`,
      // An edit to JavaScript runs the package's own script, which the Makefile would only repeat.
      sources: readManifest(dir).scripts.test ? /[Mm]akefile$/ : undefined,
      isUmbrella,
      mayRewrite: !isUmbrella,
      others: others.map((name) => `make ${name}`),
    };
  },
  // The probe of the JavaScript runners can't see which step of the command's own make has failed.
  read({ output, command }) {
    const failure = failedRecipesIn(output).findLast(({ program }) => program === 'make');
    if (!failure || !/\bg?make\b/.test(command.line)) return undefined;
    return { cutShort: !failedLastLine(failure, command.line, failure.dir ?? command.dir) };
  },
};

export const just: Tool = {
  name: 'just',
  find: ({ dir, has }) =>
    has('justfile', 'Justfile', '.justfile') &&
    recipesIn('just', dir).has('test') && { line: 'just test', isUmbrella: true },
};
