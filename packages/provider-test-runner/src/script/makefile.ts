import { join } from 'node:path';
import type { Finding } from '@prebrief/core';
import { throughShell } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { execute } from '../runners/execute.js';
import type { Limits } from '../runners/runner.js';
import { type Command, commandsIn, type Word } from './commands.js';

/** How a project's `make test` calls a runner. */
export interface Recipe {
  env: Record<string, string>;
  args: Word[];
}

const MOST_ROUNDS = 10;
/** What only finds the runner's program. */
const LAUNCHER =
  /^(?:(?:env|time|(?:uv|poetry|pipenv|pdm|hatch) run(?: (?:-q|--(?:frozen|locked|offline|quiet|active|isolated|dev|no-(?:sync|dev)|all-\w+)|(?:-p|--(?:python|extra|(?:only-|no-)?group))[ =]\S+))*|(?:python[\d.]*|coverage run) -m|python[\d.]*)(?: |$))*$/;
const HARMLESS = /^(?:echo|printf|rm|mkdir|set)\b|activate$/;
const ASSIGNMENT = /^\w+=/;

/** The lines that `make test` runs, its prerequisites' first, with make's variables filled in; and what it exports. */
function readMakefile(dir: string, outer: Limits['env']): { lines: string[]; exported: string[] } {
  const text = readText(join(dir, 'Makefile'))
    .replace(/\r/g, '')
    .replace(/\\\n\s*/g, ' ');
  const variables = new Map<string, string>([['CURDIR', dir]]);
  const exported: string[] = [];
  for (const [, isExported, name = '', operator, value = ''] of text.matchAll(
    /^(export +)?(\w+) *([:?+]?)= *([^#\n]*)/gm,
  )) {
    const earlier = operator === '+' ? `${variables.get(name) ?? ''} ` : '';
    variables.set(name, (operator === '?' ? outer[name] : undefined) ?? earlier + value.trim());
    if (isExported) exported.push(name);
  }
  const expanded = (line: string, round = 0): string =>
    line.replace(/\$\$|\$\(shell |\$[({](\w+)[)}]/g, (whole, name?: string) => {
      if (!name) return whole === '$$' ? '$' : '$(';
      return round < MOST_ROUNDS ? expanded(variables.get(name) ?? outer[name] ?? '', round + 1) : '';
    });
  const rules = new Map(
    [...text.matchAll(/^([\w.-]+) *:(?!=)([^#\n]*).*\n?((?:\t.*\n?)*)/gm)].map(([, name, ...rule]) => [name, rule]),
  );
  const linesOf = (target: string): string[] => {
    const [needs = '', recipe = ''] = rules.get(target) ?? [];
    if (!rules.delete(target)) return [];
    return [...needs.trim().split(/\s+/).flatMap(linesOf), ...recipe.split('\n')];
  };
  return {
    lines: linesOf(rules.has('test') ? 'test' : 'tests').map((line) => expanded(line).replace(/^[\t@+-]+/, '')),
    exported: exported.map((name) => `${name}="${expanded(`$(${name})`).replaceAll('"', '')}"`),
  };
}

const namesOf = ({ words }: Command): string[] =>
  words.map(({ value }) => (ASSIGNMENT.test(value) ? value : value.replace(/.*\//, '')));

/**
 * The variables and arguments that the `test` target gives a runner, whose words are `program`. Where the target doesn't
 * call it there are none, as Go, Cargo and pytest each have one standard command. A call that can't be repeated
 * faithfully gives a finding: the bare runner might reach tests or a database that the project keeps it from.
 */
export async function makeRecipe(dir: string, program: readonly string[], limits: Limits): Promise<Recipe | Finding> {
  const { lines, exported } = readMakefile(dir, limits.env);
  const placeIn = (command: Command): number => {
    const names = namesOf(command);
    if (HARMLESS.test(names.join(' ')) || names.includes('install')) return -1;
    return names.findIndex((_, start) => program.every((word, index) => names[start + index] === word));
  };
  const commands = lines.map(commandsIn).find((some) => some.some((each) => placeIn(each) >= 0)) ?? [];
  const command = commands.find((each) => placeIn(each) >= 0);
  if (!command) return { env: {}, args: [] };

  const before = command.words.slice(0, placeIn(command));
  const launcher = namesOf({ ...command, words: before }).filter((name) => !ASSIGNMENT.test(name));
  const isRepeatable =
    LAUNCHER.test(launcher.join(' ')) &&
    commands.slice(0, commands.indexOf(command)).every((each) => HARMLESS.test(namesOf(each).join(' ')));
  const assignments = [
    ...exported,
    ...[...command.assignments, ...before.filter(({ value }) => ASSIGNMENT.test(value))].map(({ text }) => text),
  ];
  const words = command.words.slice(before.length + program.length).map(({ text }) => text);
  // The shell works out the substitutions, such as a list of packages.
  const print = [
    ...assignments.map((each) => `${each}; printf '%s\\0' "${each.replace(/=.*/s, '')}=$${each.replace(/=.*/s, '')}"`),
    ...words.map((word) => `printf '%s\\0' ${word}`),
  ];
  const { file, args } = throughShell(print.join('\n'));
  const ran = isRepeatable ? await execute(limits, dir, [file, ...args]) : undefined;
  if (ran?.exitCode !== 0) {
    return {
      code: 'tests-runner-missing',
      message: `The Makefile runs ${program.join(' ')} in a way that only make can repeat.`,
      fix: `Set testRunner's "command", for example to "make test".`,
    };
  }
  const values = ran.stdout.split('\0');
  return {
    env: Object.fromEntries(values.slice(0, assignments.length).map((value) => value.split(/=(.*)/s))),
    args: values
      .slice(assignments.length)
      .filter(Boolean)
      .map((value) => ({ text: value, value })),
  };
}
