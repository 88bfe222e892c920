import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readManifest } from '@prebrief/kit/packages';
import { readText } from '@prebrief/kit/text';
import { type Command, parse, type Statement } from 'unbash';
import type { Place } from './job.js';

/** A simple command in one of the project's scripts, without the wrappers that only find its program. */
export interface Invocation {
  /** The folder of the file that it is written in. */
  home: string;
  /** The name of its package.json script, or of that file. */
  script: string;
  /** Scripts that exist to check are 0, other scripts 1, recipes 2, and scripts that fix, watch or serve 3. */
  rank: number;
  cwd: string;
  env: Record<string, string>;
  words: string[];
}

const RECIPES = ['Makefile', 'justfile', 'tox.ini'];
const WRAPPER =
  /^(?:(?:npx|bunx|uvx|cross-env|env|time|exec|(?:npm|pnpm|yarn) exec|(?:uv|poetry|pdm|hatch|pipenv) run|python[\d.]* -m)(?: (?:--(?:group|extra|with|package) \S+|--?[\w=-]*))*|(?:dotenvx?|env-cmd)(?: \S+)*? --|(?:pnpm|yarn)(?: run)?) /;
const RUNS_SCRIPT = /^(?:npm run(?:-script)?|(?:pnpm|yarn|bun)(?: run)?)(?: -s| --silent)? (\S+)(?: --(?= |$))?/;
const DEEPEST_SCRIPT = 4;

const rankOf = (script: string): number =>
  /fix|watch|dev|format|fmt|start|serve|staged|clean/i.test(script)
    ? 3
    : Number(!/lint|check|type|tsc|test|verify|validate|^ci\b/i.test(script));

/** The commands of a folder's package.json scripts, recipes and GitHub workflows, the most fitting first. */
export function invocationsIn(home: string): Invocation[] {
  const { scripts } = readManifest(home);
  const inScripts = Object.entries(scripts).map(([script, line]) => ({ script, line, rank: rankOf(script) }));
  const inRecipes = [...RECIPES.map((name) => join(home, name)), ...workflowsIn(home)].flatMap((file) =>
    recipeLines(readText(file)).map((line) => ({ script: basename(file), line, rank: 2 })),
  );
  return [...inScripts, ...inRecipes]
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ line, ...source }) => commandsOf(line, { ...source, home, cwd: home, env: {}, words: [] }, scripts, 0));
}

/** The invocation as a place has it: an edit may have changed the script. */
export function asIn(place: Place, invocation: Invocation): Invocation {
  if (place.content === 'current') return invocation;
  const alike = (home: string): Invocation[] =>
    invocationsIn(home).filter(({ script, words }) => script === invocation.script && words[0] === invocation.words[0]);
  const [now, earlier] = [alike(invocation.home), alike(place.pathOf(invocation.home))];
  const index = now.findIndex(({ words }) => words.join() === invocation.words.join());
  const { words, env } = (now.length === earlier.length && earlier[index]) || invocation;
  return { ...invocation, words, env };
}

/** The steps of an invocation's script, and of its pre script, that generate code first, as one shell line. */
export function generatorOf({ home, script, rank }: Invocation): string | undefined {
  if (rank > 0 && script !== 'build') return undefined;
  const { scripts } = readManifest(home);
  const steps = [...(scripts[`pre${script}`]?.split('&&') ?? []), ...(scripts[script]?.split('&&').slice(0, -1) ?? [])];
  return (
    steps
      .filter((step) => /(?:gen|generate|(?:svelte-kit|astro) sync|(?:nux[it]|wxt) prepare)\b/.test(step))
      .join('&&')
      .trim() || undefined
  );
}

export function workflowsIn(dir: string): string[] {
  const folder = join(dir, '.github', 'workflows');
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Lines are read one by one, so a file that changes folder by other means is passed over. */
function recipeLines(text: string): string[] {
  if (/working-directory|change_?dir|^\s*cd [^&;\n]*$/m.test(text)) return [];
  return text
    .replace(/\\\r?\n/g, ' ')
    .replace(/\{posargs(?::([^{}]*))?\}/g, '$1')
    .split(/\r?\n/)
    .map((line) => line.replace(/^\s*(?:(?:- )?run:|commands\s*=)?\s*@?/, ''))
    .filter((line) => /^[\w./-]+(?:=\S*)?(?: (?![=:<>~])|$)/.test(line) && !/[{}]/.test(line));
}

function simpleCommands(node: Statement['command']): Command[] {
  if (node.type === 'Command') return [node];
  return node.type === 'AndOr' || node.type === 'Pipeline' ? node.commands.flatMap(simpleCommands) : [];
}

function commandsOf(line: string, outer: Invocation, scripts: Record<string, string>, depth: number): Invocation[] {
  let { cwd } = outer;
  const commands = parse(line).commands.flatMap(({ command }) => simpleCommands(command));
  return commands.flatMap(({ prefix, name, args }, index) => {
    const parts = [...prefix.filter((each) => each.type === 'Assignment'), ...(name ? [name] : []), ...args];
    // What a variable or a substitution stands for can't be known without running the script.
    if (parts.some(({ text }) => /[$`]/.test(text.replace(/'[^']*'/g, '')))) return [];
    const words = parts.map((each) =>
      each.type === 'Word' ? each.value : `${each.name}=${each.value.type === 'Word' ? each.value.value : ''}`,
    );
    if (index === commands.length - 1) words.push(...outer.words);
    if (words[0] === 'cd') cwd = resolve(cwd, words[1] ?? '');
    const env = { ...outer.env };
    for (;;) {
      const [, variable, value = ''] = words[0]?.match(/^(\w+)=(.*)/s) ?? [];
      if (variable) env[variable] = value;
      const [call = '', script = ''] = words.join(' ').match(RUNS_SCRIPT) ?? [];
      const called = cwd === outer.home && depth < DEEPEST_SCRIPT && Object.hasOwn(scripts, script) && scripts[script];
      if (called) {
        const more = words.slice(call.split(' ').length);
        return commandsOf(called, { ...outer, env, words: more }, scripts, depth + 1);
      }
      const skipped = variable ? 1 : words.join(' ').match(WRAPPER)?.[0].trim().split(' ').length;
      if (!skipped) break;
      words.splice(0, skipped);
    }
    return words[0] ? { ...outer, cwd, env, words: words.with(0, basename(words[0])) } : [];
  });
}
