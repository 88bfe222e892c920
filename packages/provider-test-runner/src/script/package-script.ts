import { basename } from 'node:path';
import { shellWord } from '@prebrief/kit/process';
import { type Command, commandsIn, type Word } from './commands.js';

type Scripts = Readonly<Record<string, string>>;

/** Programs that run the rest of their words as a command. */
const WRAPPER = /^(?:env|cross-env|dotenvx?|env-cmd|npx|bunx|p?npm|yarn|node|tsx|c8|nyc|xvfb-run|time|timeout|nice)$/;
const SEQUENCER = /^(?:run-[sp]|npm-run-all)$/;

/** A command of the script, with the scripts that it calls written out. */
export interface Step extends Pick<Command, 'assignments' | 'words' | 'isEntangled'> {
  /** What stands before the call of the script that holds it, such as `dotenv -e .env.test --`. */
  outer: Pick<Command, 'assignments' | 'words'>[];
}

/** Steps that make nothing which a test could import. */
export const ONLY_CHECKS = /^(?:eslint|xo|standard|prettier|biome|oxlint|tsd|echo|(?:vue-)?tsc .*--noEmit)\b/;

export const textOf = ({ words }: Pick<Step, 'words'>): string => words.map(({ value }) => value).join(' ');

/** The words to run in place of a step, as shell text; nothing to leave it. */
export type Rewrite = (step: Step) => string | undefined;

/** Where in a command the program stands that `isProgram` looks for: first, or behind a wrapper. */
export function programAt(words: readonly Word[], isProgram: (name: string, rest: string[]) => boolean): number {
  const values = words.map(({ value }) => value);
  const isWrapped = WRAPPER.test(basename(values[0] ?? ''));
  return values.findIndex(
    (value, at) =>
      (at === 0 || isWrapped || values[at - 1] === '--') && isProgram(basename(value), values.slice(at + 1)),
  );
}

/** One shell line that does what `npm run <name>` does, its pre and post scripts included. */
export function scriptLine(scripts: Scripts, name: string, rewrite: Rewrite): string {
  const exists = (each: string): boolean => Object.hasOwn(scripts, each);

  const lifecycle = (each: string, args: string, outer: Step['outer'], open: readonly string[]): string =>
    [`pre${each}`, each, `post${each}`]
      .filter((part) => exists(part) && scripts[part]?.trim())
      .map((part) => {
        const body = written(`${scripts[part]}${part === each ? args : ''}`, outer, [...open, each]);
        return `(export npm_lifecycle_event=${shellWord(part)}; ${body}\n)`;
      })
      .join(' && ') || 'true';

  const written = (line: string, outer: Step['outer'], open: readonly string[]): string => {
    let [text, done] = ['', 0];
    for (const command of commandsIn(line)) {
      const { words, assignments } = command;
      const call = scriptCall(words, Object.keys(scripts));
      const before = words.slice(0, call?.at);
      const inner = call?.names.some((each) => open.includes(each))
        ? undefined
        : call?.names.map((each) => lifecycle(each, call.args, [...outer, { assignments, words: before }], open));
      const replacement = inner
        ? [...before.map((word) => word.text), 'sh', '-c', shellWord(inner.join(' && '))].join(' ')
        : rewrite({ ...command, outer });
      if (replacement === undefined || words.length === 0) continue;
      text += line.slice(done, command.start) + replacement;
      done = command.end;
    }
    return text + line.slice(done);
  };
  return lifecycle(name, '', [], []);
}

/** The steps of a script, in order. Nothing of it is executed. */
export function stepsOf(scripts: Scripts, name: string): Step[] {
  const steps: Step[] = [];
  scriptLine(scripts, name, (step) => void steps.push(step));
  return steps;
}

/** The scripts of the same package that a command runs. A call with flags that we don't know is left to its program. */
function scriptCall(
  words: readonly Word[],
  known: readonly string[],
): { at: number; names: string[]; args: string } | undefined {
  const at = programAt(
    words,
    (name, [next]) =>
      /^(?:p?npm|yarn|bun)$/.test(name) || SEQUENCER.test(name) || (name === 'node' && next === '--run'),
  );
  const [program, ...all] = at < 0 ? [] : words.slice(at);
  if (!program) return undefined;
  const rest = all.filter(({ value }, index) => !(/^(?:-s|--silent|--run)$/.test(value) && index < 3));
  if (SEQUENCER.test(program.value)) {
    const patterns = rest.filter(
      ({ value }) => !/^(?:-[pl]|--(?:serial|sequential|parallel|print-label))$/.test(value),
    );
    const names = patterns.map(({ value }) =>
      known.filter((name) => (value.endsWith(':*') ? name.replace(/[^:]+$/, '*') === value : name === value)),
    );
    return names.every((some) => some.length > 0) ? { at, names: names.flat(), args: '' } : undefined;
  }
  const isRun = /^run(?:-script)?$/.test(rest[0]?.value ?? '');
  const [name, ...args] = rest.slice(Number(isRun));
  const isNpm = program.value === 'npm';
  if (!name || !known.includes(name.value) || (isNpm && args.length > 0 && args[0]?.value !== '--')) return undefined;
  if (!isRun && (program.value === 'bun' || (isNpm && name.value !== 'test'))) return undefined;
  const passed = args[0]?.value === '--' ? args.slice(1) : args;
  return { at, names: [name.value], args: passed.map(({ text }) => ` ${text}`).join('') };
}
