import { dirname } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { portable } from '@prebrief/kit/paths';
import picomatch from 'picomatch';
import { findSuite, languageOf } from './detection.js';
import type { Options } from './options.js';
import { commandSuite } from './runners/command.js';
import type { Suite } from './runners/runner.js';
import { territoryOf } from './territory.js';

const UNTESTED =
  /\.(?:md|markdown|rst|adoc|txt|log|pdf|png|jpe?g|gif|webp|ico|pyc)$|(?:^|\/)(?:README|LICEN[CS]E|CHANGELOG|\.gitignore)$|(?:^|\/)(?:node_modules|\.git|\.github|\.claude|\.vscode|\.idea|\.?venv)\//i;
const TEST_DATA = /(?:^|\/)(?:testdata|_*fixtures_*)\//;

export interface Task {
  suite: Suite;
  /** Frames outside this folder are not the project's. */
  top: string;
  files: string[];
}

export const keyOf = ({ runner, dir }: Suite): string => `${runner}\0${dir}`;

function startsRun(path: string, globs: readonly string[]): boolean {
  const matches = (some: string[]): boolean => picomatch(some, { dot: true })(path);
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  if (matches(globs.flatMap((glob) => (/^!./.test(glob) ? glob.slice(1) : [])))) return false;
  return wanted.length > 0 ? matches(wanted) : !UNTESTED.test(path) || TEST_DATA.test(path);
}

/** Sorts changed files by the suite that tests them. Code that no suite tests gives a finding. */
export async function planRuns(
  files: readonly string[],
  context: CheckContext<Options>,
): Promise<{ tasks: Task[]; findings: Finding[] }> {
  const { options } = context;
  const tasks = new Map<string, Task>();
  const findings = new Map<string, Finding>();
  const suites = new Map<string, Suite | undefined>();
  for (const file of files) {
    const territory = await territoryOf(dirname(file), context);
    if (!territory || !startsRun(portable(territory.home, file), options.files)) continue;
    const { top, home } = territory;
    const language = languageOf(file);
    const place = `${language}\0${dirname(file)}`;
    if (!suites.has(place)) {
      suites.set(place, options.command ? commandSuite(home, options) : await findSuite(dirname(file), top, language));
    }
    const suite = suites.get(place);
    if (suite) {
      if (!tasks.get(keyOf(suite))?.files.push(file)) tasks.set(keyOf(suite), { suite, top, files: [file] });
    } else if (language) {
      const kind = language === 'other' ? `${file.slice(file.lastIndexOf('.'))} files` : language;
      findings.set(kind, noRunner(`${kind} in ${home}`));
    }
  }
  return { tasks: [...tasks.values()], findings: [...findings.values()] };
}

/** The suite of the folder in which the agent works. */
export async function planWholeRun(dir: string, context: CheckContext<Options>): Promise<Task | undefined> {
  const { top = dir, home = dir } = (await territoryOf(dir, context)) ?? {};
  const suite = context.options.command ? commandSuite(home, context.options) : await findSuite(dir, top);
  return suite && { suite, top, files: [] };
}

export const noRunner = (what: string): Finding => ({
  message: `No test runner was found for ${what}.`,
  fix: `testRunner detects Vitest, Jest, node --test, pytest and go test; for another, set its "command".`,
});
