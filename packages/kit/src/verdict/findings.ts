// Reads what compilers and linters print when nobody asks them for a format. Any command may hold
// such a step.

import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { parseManifest } from '../packages/manifest.js';
import { stampOf } from '../paths/index.js';
import { readText } from '../text/read.js';
import { LONGEST_LINE, possiblePaths } from './text.js';
import type { Failure, Tool } from './tool.js';

/** The parts of one finding, as the groups of a pattern name them. */
type Parts = Record<string, string | undefined>;

const FORMS = [
  // tsc:  src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
  /^(?<file>.+?\.\w+)\((?<line>\d+),\d+\): (?<level>error|warning) (?<rule>\w+): (?<error>.+(?:\n {2,}\S.*)*)/gm,
  // Rust and Ruff:  error[E0308]: mismatched types
  //                   --> src/lib.rs:3:7
  /^(?:(?<level>error|warning)(?:\[(?<code>[\w-]+)\])?: |(?<rule>[A-Z]+\d+|[a-z-]+(?=:)):? )(?<error>.+)\n +--> (?<file>.+?):(?:cell \d+:)?(?<line>\d+):\d+(?:(?:\n[ \d.].*)*?\n.*index\.html#(?<clippy>\w+))?/gm,
  // Biome:  src/a.js:2:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━━
  //           × This is an unexpected use of the debugger statement.
  /^(?<file>.+?\.\w+)(?::(?<line>\d+):\d+)? (?<rule>[\w/]+) .*━\n\s+(?<level>\S) (?<error>.+)/gm,
  // Oxlint:  x eslint(no-debugger): `debugger` statement is not allowed
  //           ,-[src/a.js:2:1]
  /^ +(?<level>[x×!⚠]) (?:(?<rule>[\w-]+\([\w/-]+\)): )?(?<error>.+)(?:\n +[|│].*)*\n +(?:,-|╭─)\[(?<file>.+?):(?<line>\d+):\d+\]/gm,
  // The checks of Prettier, Ruff and Black:  [warn] src/a.js    or    Would reformat: a.py
  /^(?:\[warn\]|[Ww]ould reformat:?) (?<file>.+\.\w+)$/gm,
  // Most others:  src/a.c:3:7: error: expected ';'    or    [ERROR] /src/A.java:[3,7] cannot find symbol
  /^(?<file>.+?\.\w+):\[?(?<line>\d+)(?:[:,]\d+)?(?::|\]| -) (?:(?<level>(?:fatal )?error|warning|note|information):? )?(?:(?<rule>[A-Z]+\d+|[\w-]+\([\w/-]+\)(?=:)):? )?(?<error>.+(?:\n +\u00a0.*)*)/gm,
];
/**
 * ESLint and Stylelint print a file's name, and below it rows such as `  2:1  error  Unexpected var
 * no-var`.
 */
const TABLE = /^(?<file>\S.*\.\w+)\n(?<rows>(?: *\d+:\d+ .*\n?(?:(?! *\d+:\d+ ).+\n)*)+)/gm;
const ROW =
  /^ *(?<line>\d+):\d+ +(?<level>error|warning|✖|⚠|Error|Warning):? +(?<error>.+?)(?: {2,}(?<rule>[@\w/-]+))?$/gm;
/** mypy and ShellCheck end a message with `[rule]`, and Pyright with `(reportRule)`. */
const RULE_AT_END = /\s+(?:\[(?<listed>[\w-]+)\]|\((?<named>report\w+)\))$/;

const WARNING = /^(?:warning|[!⚠])$/i;
const REMARK = /^(?:note|information|[iℹ])$/;
/** tsc checks no types after an error in the syntax or the options. */
const BLOCKING_RULE =
  /^(?:TS(?:1[01]\d\d|1[34]8\d|143\d|170\d\d|5\d{3}|6053|2688)|parse|(?:invalid-)?syntax)$/;
const SYNTAX_ERROR = /^(?:syntax ?error|parsing error|unexpected token|expected (?:one of|['`]))/i;

function partsIn(text: string): Parts[] {
  const all = (pattern: RegExp, within = text): Parts[] =>
    [...within.matchAll(pattern)].map(({ groups = {} }) => groups);
  const rows = all(TABLE).flatMap(({ file, rows = '' }) =>
    all(ROW, rows).map((row) => ({ ...row, file })),
  );
  return [...FORMS.flatMap((form) => all(form)), ...rows];
}

/**
 * The file that a printed path means. Words may stand before it, and a step may have changed to a
 * folder below.
 */
function locate(printed: string, dirs: readonly string[]): string | undefined {
  const paths = possiblePaths(printed);
  const near = dirs.flatMap((dir) => paths.map((path) => resolve(dir, path))).find(stampOf);
  const path = printed.split(' ').at(-1) ?? '';
  if (near || /^(?:\/|\.\.)/.test(path)) return near;
  const pattern = `{*,*/*,*/*/*}/${escapePath(path.replace(/^\.\//, ''))}`;
  const below = globSync(pattern, { cwd: dirs[0], absolute: true, ignore: ['**/node_modules'] });
  return below.length === 1 ? below[0] : undefined;
}

interface Section {
  /** The folder from which its paths are likely to be given. */
  dir: string;
  lines: string[];
}

/** turbo's `web:lint: `, pnpm's `apps/web lint: `, nx's `web: ` and Yarn's `[web]: `. */
const PREFIX = /^\[?(?<label>[@\w./-]+)\]?(?:[: ][a-z][\w:-]*)?:(?: |$)/;
/** `> web@1.0.0 lint`, `> nx run web:lint`, and make's `Entering directory '/app/web'`. */
const HEADING =
  /^> (?:nx run )?(?<label>@?[\w./-]+)(?:[@:]|$)|^make\S* Entering directory '(?<path>.+)'/;
/** npm names the folder of a script after it has failed. */
const CLOSING = /^npm (?:error|ERR!) path (.+)/;

/** The folders of the packages below `dir`, by their names and by their paths. */
function packagesBelow(dir: string): Map<string, string> {
  const folders = new Map<string, string>();
  if (!existsSync(join(dir, 'package.json'))) return folders;
  for (const file of globSync('**/{package,project}.json', {
    cwd: dir,
    deep: 4,
    ignore: ['**/node_modules'],
  })) {
    const folder = resolve(dir, dirname(file));
    folders.set(dirname(file), folder);
    folders.set(parseManifest(readText(join(dir, file)))?.name || dirname(file), folder);
  }
  return folders;
}

/**
 * Sorts the output of a command that works in several folders, as a workspace's does, by the folder
 * that it came from. Tasks that ran side by side get a section each, without their prefixes.
 */
function sectionsOf(output: string, dir: string): Section[] {
  const folders = packagesBelow(dir);
  const byPrefix = new Map<string, Section>();
  let current: Section = { dir, lines: [] };
  const sections = [current];
  for (const whole of output.split('\n')) {
    const line = whole.slice(0, LONGEST_LINE);
    const prefix = PREFIX.exec(line);
    const owner = folders.get(prefix?.groups?.label ?? '');
    if (prefix && owner) {
      const key = prefix[0].trim();
      const section = byPrefix.get(key) ?? { dir: owner, lines: [] };
      byPrefix.set(key, section);
      section.lines.push(line.slice(prefix[0].length));
      continue;
    }
    const failedIn = CLOSING.exec(line)?.[1];
    if (failedIn) current.dir = failedIn;
    const { label = '', path } = HEADING.exec(line)?.groups ?? {};
    const next = failedIn ? dir : (path ?? folders.get(label));
    if (next) {
      current = { dir: next, lines: [] };
      sections.push(current);
    }
    current.lines.push(line);
  }
  return [...sections, ...byPrefix.values()];
}

/** The findings in the output of a command that ran in `dir`, with paths from there. */
export function findingsIn(output: string, dir: string): Failure[] {
  return sectionsOf(output, dir).flatMap((section) => {
    const places = new Map<string, string | undefined>();
    return partsIn(section.lines.join('\n')).flatMap((parts): Failure | [] => {
      const {
        file = '',
        line = 1,
        level = '',
        error: message = 'The file is not formatted.',
      } = parts;
      if (REMARK.test(level)) return [];
      const { listed, named } = RULE_AT_END.exec(message)?.groups ?? {};
      const rule =
        parts.rule ?? parts.code ?? listed ?? named ?? (parts.clippy && `clippy::${parts.clippy}`);
      if (!places.has(file)) places.set(file, locate(file, [section.dir, dir]));
      // A line of a log can look like a finding, so its file must exist. With a level or a rule it
      // need not, because a run without the edits names files that the edits have moved.
      const place =
        places.get(file) ?? (level || rule ? resolve(section.dir, file.trim()) : undefined);
      if (!place) return [];
      const error = message.replace(RULE_AT_END, '').replace(/^\[\*\] /, '');
      const hidesOthers = BLOCKING_RULE.test(rule ?? '') || SYNTAX_ERROR.test(error);
      const isWarning = WARNING.test(level);
      return {
        file: relative(dir, place),
        line: Number(line),
        rule,
        error,
        isWarning,
        hidesOthers,
      };
    });
  });
}

export const anyCompiler: Tool = {
  name: 'compiler',
  isFallback: true,
  read({ output, command, exitCode }) {
    if (command.kind !== 'test') return { failures: findingsIn(output, command.dir) };
    if (exitCode === 0) return undefined;
    // In a test command, only an error of a step before the tests is a failure, and the tests then
    // did not run.
    const errors = findingsIn(output, command.dir).filter(
      ({ isWarning, file = '' }) => !isWarning && stampOf(resolve(command.dir, file)),
    );
    return errors.length > 0 ? { failures: errors, cutShort: true } : undefined;
  },
};
