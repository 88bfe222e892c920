/** One line of the report. */
export interface Row {
  measure: string;
  result: string;
  target?: string;
  met?: boolean;
}

export const ms = (value: number): string => `${value.toFixed(value < 100 ? 1 : 0)} ms`;

/** `value` as a multiple of `base`, against the most that it may be. */
export function ratioRow(measure: string, value: number, base: number, most?: number): Row {
  const ratio = value / base;
  const result = `${ratio.toFixed(2)} (${ms(value)} against ${ms(base)})`;
  return most === undefined ? { measure, result } : { measure, result, target: `at most ${most}`, met: ratio <= most };
}

export const TABLE_HEAD = '| Measure | Result | Target | Met |\n|---|---|---|---|';

export const tableLine = ({ measure, result, target = '', met }: Row): string =>
  `| ${measure} | ${result} | ${target} | ${met === undefined ? '' : met ? 'yes' : '**no**'} |`;
