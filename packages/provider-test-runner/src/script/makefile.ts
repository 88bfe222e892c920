import { join } from 'node:path';
import { readText } from '../paths.js';
import { commandsIn, isDynamic, type Word } from './commands.js';

/** How a project's `make test` calls a runner. */
export interface Recipe {
  env: Record<string, string>;
  args: Word[];
}

const MOST_ROUNDS = 10;

/**
 * The variables and arguments that the `test` target gives a runner, whose words are `program`. Go, Cargo and pytest
 * have one standard command, so where the target has no such call, or only make could work it out, there are none.
 */
export function makeRecipe(
  dir: string,
  program: readonly string[],
  outer: Readonly<Record<string, string | undefined>>,
): Recipe {
  const text = readText(join(dir, 'Makefile'))
    .replace(/\r/g, '')
    .replace(/\\\n\s*/g, ' ');
  const variables = new Map<string, string>();
  const exported: string[] = [];
  for (const [, isExported, name = '', operator, value = ''] of text.matchAll(
    /^(export +)?(\w+) *([:?+]?)= *([^#\n]*)/gm,
  )) {
    const earlier = operator === '+' ? `${variables.get(name) ?? ''} ` : '';
    variables.set(name, (operator === '?' ? outer[name] : undefined) ?? earlier + value.trim());
    if (isExported) exported.push(name);
  }
  const expanded = (line: string, round = 0): string =>
    line.replace(/\$[({](\w+)[)}]/g, (whole, name: string) =>
      round < MOST_ROUNDS
        ? expanded(variables.get(name) ?? (name === 'CURDIR' ? dir : outer[name]) ?? '', round + 1)
        : whole,
    );
  const lines = /^tests? *:(?!=).*\n((?:\t.*\n?)+)/m.exec(text)?.[1]?.split('\n') ?? [];
  for (const line of lines) {
    const [command] = commandsIn(expanded(line).replace(/^[\t@+-]+/, ''));
    const names = command?.words.map(({ value }) => value.replace(/.*\//, '')) ?? [];
    const at = names.findIndex((_, start) => program.every((word, index) => names[start + index] === word));
    const args = command?.words.slice(at + program.length) ?? [];
    if (!command || at < 0 || /^(?:echo|printf|docker)/.test(names[0] ?? '') || names.includes('install')) continue;
    const given = command.assignments.filter((word) => !isDynamic(word)).map(({ value }) => value.split(/=(.*)/s));
    const env = [
      ...exported.map((name) => [name, expanded(`$(${name})`)]).filter(([, value]) => !value?.includes('$(')),
      ...given,
    ];
    return { env: Object.fromEntries(env), args: args.filter(({ text }) => !/[$`]/.test(text)) };
  }
  return { env: {}, args: [] };
}
