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

/** One line of `prebrief doctor`. Only a problem changes the exit code. */
export type Diagnosis =
  { level: 'ok'; message: string } | ({ level: 'note' | 'problem' } & KnownProblem);

export const ok = (message: string): Diagnosis => ({ level: 'ok', message });
export const asFinding = (problem: KnownProblem): Diagnosis => ({ level: 'problem', ...problem });

export const finding = <Code extends ProblemCode>(
  code: Code,
  values: Values<Code>,
  fix?: string,
): Diagnosis => asFinding(problemOf(code, values, { fix }));

export const note = <Code extends ProblemCode>(code: Code, values: Values<Code>): Diagnosis => ({
  level: 'note',
  ...problemOf(code, values),
});

/** The findings, or the good news if none of them is a problem. */
export const orElse = (findings: Diagnosis[], good: string): Diagnosis[] =>
  findings.some(({ level }) => level === 'problem') ? findings : [ok(good), ...findings];
