import { plain } from '@prebrief/runtime';
import { createTwoFilesPatch } from 'diff';
import type { Change } from '../project/draft.js';

export const isInteractive = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

const hasColour = (): boolean => Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

const style = (open: number, close: number) => (text: string) =>
  hasColour() ? `\x1b[${open}m${text}\x1b[${close}m` : text;
export const bold = style(1, 22);
export const dim = style(2, 22);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);

export const say = (...lines: string[]): void => void process.stdout.write(`${lines.join('\n')}\n`);

export const sayJson = (value: object): void => say(JSON.stringify(value, null, 2));

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

/** Rows as aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export const describeChange = ({ label, before, after }: Change): string =>
  `${before === undefined ? 'new    ' : after === undefined ? 'removed' : 'changed'}  ${label}`;

export function diffOf({ label, before = '', after = '' }: Change): string {
  const lines = plain(createTwoFilesPatch(label, label, before, after, '', '', { context: 2 })).split('\n');
  const colour = (line: string): string =>
    line.startsWith('+') ? green(line) : line.startsWith('-') ? red(line) : line;
  return [bold(label), ...lines.slice(lines.findIndex((line) => line.startsWith('@@'))).map(colour)].join('\n');
}

export interface Consent {
  yes?: boolean;
  dryRun?: boolean;
}

/** Whether to go on and write. Without a terminal nothing prompts, so `--yes` is needed. */
export async function mayWrite(question: string, { yes, dryRun }: Consent): Promise<boolean> {
  if (yes && !dryRun) return true;
  if (!dryRun && !isInteractive())
    throw new Error('Nothing was written: there is no terminal to ask in. Add --yes to go ahead.');
  const agreed = !dryRun && (await (await import('@clack/prompts')).confirm({ message: question })) === true;
  if (!agreed) say('Nothing was written.');
  return agreed;
}

/** Shows a spinner on a terminal's stderr while slow work goes on. */
export async function withProgress<T>(label: string, work: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  let frame = 0;
  const timer = setInterval(() => process.stderr.write(`\r${'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'[frame++ % 10]} ${label}…`), 150);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (frame > 0) process.stderr.write('\r\x1b[K');
  }
}
