import type { JsonObject, Problem } from '@prebrief/core';
import { GENERAL } from './catalogue/entry.js';
import { CATALOGUE } from './catalogue.js';

export type ProblemCode = keyof typeof CATALOGUE;

type Placeholders<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? Exclude<Name, ` ${string}`> | Placeholders<Rest>
  : never;

/** What a code's message and fix need filled in. */
export type Values<Code extends ProblemCode> = Record<
  Placeholders<(typeof CATALOGUE)[Code][0 | 1]>,
  string | number
>;

/** A problem as data. */
export interface KnownProblem extends Problem {
  code: string;
  fix: string;
  /** What a session or a warning says: the message, and the fix unless that is a general one. */
  line: string;
}

export interface Particulars {
  /** In place of the catalogue's. */
  fix?: string;
  detail?: JsonObject;
}

export function problemOf<Code extends ProblemCode>(
  code: Code,
  values: Values<Code>,
  particulars: Particulars = {},
): KnownProblem {
  const [what, next, kind]: readonly [string, string, string?] = CATALOGUE[code];
  const fill = (text: string): string =>
    text.replace(/\{(\w+)\}/g, (_, name) => String(Reflect.get(values, name)));
  const message = fill(what);
  const fix = particulars.fix ?? fill(next);
  const line = kind === GENERAL && !particulars.fix ? message : `${message} ${fix}`;
  return { code, message, fix, line, detail: particulars.detail };
}

/** A provider's own problem, which need have no code and no fix. */
export function reported({ code, message, fix, detail, outcome }: Problem): KnownProblem {
  const known = problemOf('provider-reported', { message }, { fix, detail });
  return { ...known, code: code ?? known.code, outcome };
}

/** Puts a subject before the message. */
export const about = (subject: string, problem: KnownProblem): KnownProblem => ({
  ...problem,
  message: `${subject} ${problem.message}`,
  line: `${subject} ${problem.line}`,
});

/** As `--json` prints it. */
export const problemJson = (
  { code, message, fix }: KnownProblem,
  clean: (text: string) => string,
) => ({
  code,
  message: clean(message),
  fix: clean(fix),
});

/** For a command that can't go on. */
export class ProblemError extends Error {
  constructor(
    readonly problem: KnownProblem,
    consequence?: string,
  ) {
    super([problem.line, consequence].filter(Boolean).join(' '));
  }
}
