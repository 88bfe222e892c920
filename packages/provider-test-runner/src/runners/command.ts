import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stampOf } from '@prebrief/kit/paths';
import { throughShell } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { glob } from 'tinyglobby';
import type { Options } from '../options.js';
import { pathArgument } from '../paths.js';
import { parseJunit } from '../reports/junit.js';
import { joinReports, type Report } from '../reports/report.js';
import { parseTap } from '../reports/tap.js';
import { conclude, execute, notRunnable, type Ran } from './execute.js';
import { NO_TESTS, type Suite } from './runner.js';

const LARGEST_REPORT = 64 * 1024 * 1024;
/** More paths than this may not fit on a command line. */
const MOST_FILES = 200;

const parseReport = (text: string): Report | undefined => parseTap(text) ?? parseJunit(text);

/** The report of a command that we don't know. Without one, the command counts as one nameless test. */
export const readOutput = ({ stdout, exitCode }: Ran): Report =>
  parseReport(stdout) ?? { passed: exitCode === 0 ? [{}] : [], skipped: [], failures: [], exitCodeOnly: true };

export function commandSuite(dir: string, { command, report: pattern }: Pick<Options, 'command' | 'report'>): Suite {
  const line = command.replace(/"\{files\}"|'\{files\}'|\{files\}/g, () => '"$@"');
  const takesFiles = line !== command;
  const findReports = async (): Promise<string[]> =>
    pattern ? (await glob(pattern, { cwd: dir, absolute: true, dot: true })).sort() : [];
  return {
    runner: command,
    dir,
    lacks: async () => undefined,
    async run(job) {
      const chosen =
        takesFiles && job.selection !== 'all' && job.selection.length <= MOST_FILES ? job.selection : undefined;
      const files = chosen?.filter(stampOf).map((file) => pathArgument(dir, file));
      if (files?.length === 0) return NO_TESTS;
      const before = new Map((await findReports()).map((file) => [file, stampOf(file)]));
      const { file: shell, args } = throughShell(line, files);
      // CI keeps runners out of their watch modes.
      const env = {
        CI: 'true',
        PATH: [join(dir, 'node_modules/.bin'), job.env.PATH ?? job.env.Path].filter(Boolean).join(delimiter),
      };
      const ran = await execute(job, dir, [shell, ...args], env);

      const written = (await findReports()).filter((file) => before.get(file) !== stampOf(file));
      const large = written.find((file) => statSync(file).size > LARGEST_REPORT);
      if (large) {
        return {
          kind: 'unable',
          finding: { message: `${large} is over 64 MiB.`, fix: `Leave the tests' output out of the report.` },
        };
      }
      const report = pattern
        ? joinReports(written.flatMap((file) => parseReport(readText(file)) ?? []))
        : readOutput(ran);
      const said = !report || report.exitCodeOnly ? notRunnable(ran) : undefined;
      if (said) {
        const fix = `Install it, or correct testRunner's "command".`;
        return { kind: 'unable', finding: { message: `The test command could not be started (${said}).`, fix } };
      }
      if (!report && ran.exitCode === 0) {
        const fix = `Correct testRunner's "report", or remove it.`;
        return {
          kind: 'unable',
          finding: { message: `The test command wrote no JUnit XML or TAP to ${pattern}.`, fix },
        };
      }
      return conclude({ ...ran, command }, report);
    },
  };
}
