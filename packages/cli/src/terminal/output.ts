// All that a command prints passes through this file, which masks the secrets in it.
import { styleText } from 'node:util';
import { type Environment, envFilesIn, plain, type Redact, redactor } from '@prebrief/runtime';
import { Project } from '../settings/project.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

let framesShown = 0;
let isPaused = false;

/** Whoever writes to the terminal calls this first. */
export function clearSpinner(): void {
  if (framesShown > 0) process.stderr.write('\r\x1b[K');
  framesShown = 0;
}

/** One spinner serves a whole command. It turns while the command is silent and waits for nobody. */
export function startSpinner(): void {
  if (!process.stderr.isTTY) return;
  const turn = (): void => {
    if (!isPaused) process.stderr.write(`\r${FRAMES[framesShown++ % FRAMES.length]} Working…`);
  };
  setInterval(turn, 150).unref();
  process.on('exit', clearSpinner);
}

/** For a question to the user, or a wait that is no work. */
export async function withoutSpinner<T>(wait: () => Promise<T>): Promise<T> {
  clearSpinner();
  isPaused = true;
  try {
    return await wait();
  } finally {
    isPaused = false;
  }
}

let redact: Redact | undefined;

/** The variables that the settings and the project's `.env` files set. */
function declaredVariables(): Environment[] {
  try {
    const project = new Project();
    return [project.onDisk().env, ...envFilesIn(project.dir)];
  } catch {
    // The error that is about to be printed may be this very one.
    return [];
  }
}

export function redacted(text: string): string {
  redact ??= redactor(process.env, ...declaredVariables());
  return redact(text);
}

function writeLine(stream: NodeJS.WriteStream, text: string): void {
  clearSpinner();
  stream.write(`${text}\n`);
}

export const say = (...lines: string[]): void =>
  writeLine(process.stdout, redacted(lines.join('\n')));

export function sayJson(value: object, indentation = 2): void {
  const mask = (_key: string, field: unknown) =>
    typeof field === 'string' ? redacted(field) : field;
  writeLine(process.stdout, JSON.stringify(value, mask, indentation));
}

/** A line on standard error, so that it stays out of a command's JSON. */
export const remark = (text: string): void => writeLine(process.stderr, plain(redacted(text)));

export const isInteractive = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

const hasColour = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

const style = (format: Parameters<typeof styleText>[0]) => (text: string) =>
  hasColour && text ? styleText(format, text) : text;
export const bold = style('bold');
export const dim = style('dim');
export const red = style('red');
export const green = style('green');
export const yellow = style('yellow');

export const indent = (...lines: string[]): string => lines.join('\n').replace(/^(?=.)/gm, '  ');

/** A title, its lines and a blank line, or nothing where there are no lines. */
export const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [bold(title), indent(...lines), ''] : [];

/** Rows as lines with aligned columns. From `firstNumber` on, cells stand on the right. */
export function table(rows: readonly (readonly string[])[], firstNumber = Infinity): string[] {
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    column < firstNumber ? cell.padEnd(widthOf(column)) : cell.padStart(widthOf(column));
  return rows.map((row) => plain(row.map(pad).join('  ')));
}

/** Such as `a, b and c`. `Intl.ListFormat` would add 10 ms to a command, to load its data. */
export const inWords = (items: readonly string[]): string =>
  [items.slice(0, -1).join(', '), items.at(-1)].filter(Boolean).join(' and ');
