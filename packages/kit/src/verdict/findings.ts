// Reads what compilers and linters print when nobody asks them for a format. Any command may hold such a step.
import { resolve } from 'node:path';
import { stampOf } from '../paths/index.js';
import { LONGEST_LINE } from './output.js';
import type { Failure, Tool } from './tool.js';

const FORMS = [
  // src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
  /(?<file>[^\s:()]+\.\w+)\((?<line>\d+),\d+\): (?<level>error|warning) (?<rule>\w+): (?<error>.+(?:\n {2,}\S.*)*)/g,
  // src/a.c:3:7: error: expected ';'    or    [ERROR] /src/A.java:[3,7] cannot find symbol
  /(?<![\w/.@-])(?<file>[\w/.@-]+\.\w+):\[?(?<line>\d+)(?:[:,]\d+)?(?::|\]| -) (?:(?<level>(?:fatal )?error|warning|note):? )?(?:(?<rule>[A-Z]+\d+):? )?(?<error>.+)/g,
  // error[E0308]: mismatched types
  //   --> src/lib.rs:3:7
  /^(?:(?<level>error|warning)(?:\[(?<code>[\w-]+)\])?: |(?<rule>[A-Z]+\d+|[a-z-]+(?=:)):? )(?<error>.+)\n +--> (?<file>.+?):(?<line>\d+):\d+/gm,
];
const SYNTAX_ERROR = /\b(?:syntax|parsing error|TS1\d{3}|expected (?:one of|['`]))/i;

/** The findings in a text. Only places that exist, seen from `dir`, count: a log line can look like one too. */
export function findingsIn(output: string, dir: string): Failure[] {
  const text = output.replace(new RegExp(`^(.{${LONGEST_LINE}}).+`, 'gm'), '$1');
  return FORMS.flatMap((form) => [...text.matchAll(form)]).flatMap(({ groups = {} }): Failure | [] => {
    const { file = '', line, level, code, rule = code, error = '' } = groups;
    if (level === 'note' || !stampOf(resolve(dir, file))) return [];
    const hidesOthers = SYNTAX_ERROR.test(`${rule} ${error}`);
    return { file, line: Number(line), rule, error, isWarning: level === 'warning', hidesOthers };
  });
}

export const anyCompiler: Tool = {
  name: 'compiler',
  isFallback: true,
  read({ output, command, exitCode }) {
    const failures = findingsIn(output, command.dir);
    if ((command.kind ?? 'test') !== 'test') return { failures };
    // In a test command, only an error of a step before the tests is a failure, and the tests then did not run.
    const errors = failures.filter(({ isWarning }) => !isWarning);
    return exitCode !== 0 && errors.length > 0 ? { failures: errors, cutShort: true } : undefined;
  },
};
