// The one reader of scripts, Makefiles and justfiles. It only tells what to expect of a command,
// such as whether a step comes after the one that failed. The command itself runs as it is.
import { join } from 'node:path';
import { stepsIn } from '../shell/steps.js';
import { readText } from '../text/read.js';
import { readManifest } from './manifest.js';

const RECIPE_FILES = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
};
/** Such as `test unit: build`. An assignment such as `test := 1` is no rule. */
const RULE = /^@?([\w.][^:#]*)::?(?![:=])([^#]*)/;
/** What may stand before the name of a program. */
const LAUNCHER =
  /^(?:\s|\w+=(?:"[^"`(]*"|'[^']*'|[^\s"'(])*\s|(?:cross-env|npx(?: --no)?|bunx|(?:npm|pnpm|yarn) exec|(?:uv|poetry|pdm|pipenv) run|python3? -m)\s|(?:pnpm|yarn) (?=(?:tsc|eslint|biome|prettier) )|\S*bin\/)*/;
const CALL = /^(npm|pnpm|yarn|bun|make|just)(?: run)? ([\w:.-]+)$/;
/** Scripts may call each other in a circle. */
const DEEPEST_CALL = 5;

interface Recipe {
  /** The recipes that run before it. */
  needs: string[];
  /** Its commands, each with the number of the line on which it begins. */
  lines: { text: string; number: number }[];
}

/** The targets of a folder's Makefile, or the recipes of its justfile, by their names. */
export function recipesIn(program: 'make' | 'just', dir: string): Map<string, Recipe> {
  const source = RECIPE_FILES[program].map((name) => readText(join(dir, name))).find(Boolean) ?? '';
  const recipes = new Map<string, Recipe>();
  let open: Recipe[] = [];
  let number = 1;
  for (const continued of source.replaceAll('\r', '').split(/(?<!\\)\n/)) {
    const text = continued.replaceAll('\\\n', ' ');
    const [, names, needs = ''] = RULE.exec(text) ?? [];
    if (names) open = [];
    else if (/^\s+[^\s#]/.test(text)) for (const { lines } of open) lines.push({ text, number });
    for (const name of names?.match(/\S+/g) ?? []) {
      const recipe = recipes.get(name) ?? { needs: [], lines: [] };
      // A rule such as `test: export DB=test.db` sets a variable, and needs nothing.
      if (!needs.includes('=')) recipe.needs.push(...(needs.match(/\S+/g) ?? []));
      recipes.set(name, recipe);
      open.push(recipe);
    }
    number += continued.split('\n').length;
  }
  return recipes;
}

/** The lines of the script or recipe that a step calls, if it does only that. */
function calledBy(step: string, dir: string): string[] | undefined {
  const [, program, name = ''] = CALL.exec(step) ?? [];
  if (program === 'make' || program === 'just') {
    const recipe = recipesIn(program, dir).get(name);
    return recipe?.needs
      .map((needed) => `${program} ${needed}`)
      .concat(recipe.lines.map(({ text }) => text));
  }
  const { scripts } = readManifest(dir);
  if (!program || !scripts[name]) return undefined;
  return [`pre${name}`, name, `post${name}`].flatMap((each) => scripts[each] ?? []);
}

/**
 * The steps of a command in their order, each from the name of its program on. With a `dir`, a
 * call of one of that folder's scripts or recipes is replaced by its steps.
 */
export function stepsOf(line: string, dir?: string, depth = 0): string[] {
  // In a recipe, `@` only keeps the line from being printed.
  return stepsIn(line.replace(/^\s*@/, '')).flatMap((part) => {
    const step = part.replace(LAUNCHER, '').trim();
    const called = dir && depth < DEEPEST_CALL && calledBy(step, dir);
    return called ? called.flatMap((each) => stepsOf(each, dir, depth + 1)) : step || [];
  });
}
