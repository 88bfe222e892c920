import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { throughShell } from '@prebrief/kit/process';
import { glob } from 'tinyglobby';
import type { Options } from '../options.js';
import { pathArgument, readText, stampOf } from '../paths.js';
import { parseJunit } from '../reports/junit.js';
import { parseTap } from '../reports/tap.js';
import { conclude, execute, NO_TESTS, type Suite } from './runner.js';

const LARGEST_REPORT = 64 * 1024 * 1024;
/** The shell's codes for a program that it can't execute or find. */
const NOT_RUNNABLE = [126, 127];

export function commandSuite(dir: string, { command, report: pattern }: Options): Suite {
  const line = command.replace(/"\{files\}"|'\{files\}'|\{files\}/g, () => '"$@"');
  const takesFiles = line !== command;
  const findReports = async (): Promise<string[]> =>
    pattern ? (await glob(pattern, { cwd: dir, absolute: true, dot: true })).sort() : [];
  return {
    runner: command,
    dir,
    lacks: async () => undefined,
    async run(job) {
      const files = job.changed === 'all' ? [] : job.changed.filter(stampOf).map((file) => pathArgument(dir, file));
      if (takesFiles && job.changed !== 'all' && files.length === 0) return NO_TESTS;
      const before = new Map((await findReports()).map((file) => [file, stampOf(file)]));
      const { file: shell, args } = throughShell(line, takesFiles ? files : []);
      // CI keeps runners out of their watch modes.
      const env = {
        CI: 'true',
        PATH: [join(dir, 'node_modules/.bin'), job.env.PATH ?? job.env.Path].filter(Boolean).join(delimiter),
      };
      const ran = await execute(job, dir, [shell, ...args], env);

      const written = (await findReports()).filter((file) => before.get(file) !== stampOf(file));
      const large = written.find((file) => statSync(file).size > LARGEST_REPORT);
      if (large) throw new Error(`${large} is over 64 MiB. Leave the tests' output out of the report.`);
      const texts = pattern ? written.map(readText) : [ran.stdout];
      const reports = texts.flatMap((text) => parseTap(text) ?? parseJunit(text) ?? []);
      if (reports.length === 0 && (!ran.started || NOT_RUNNABLE.includes(ran.exitCode ?? 0))) {
        const said = ran.stderr.trim().split('\n').at(-1)?.slice(0, 300) || `${shell} was not found`;
        const fix = `Install it, or correct testRunner's "command".`;
        return { kind: 'missing', finding: { message: `The test command could not be started (${said}).`, fix } };
      }
      if (reports.length === 0 && pattern && ran.exitCode === 0) {
        const fix = `Correct testRunner's "report", or remove it.`;
        return {
          kind: 'missing',
          finding: { message: `The test command wrote no JUnit XML or TAP to ${pattern}.`, fix },
        };
      }
      return conclude(ran, {
        // Without a report, the command counts as one test.
        passed: reports.length > 0 ? reports.reduce((sum, { passed }) => sum + passed, 0) : Number(ran.exitCode === 0),
        failures: reports.flatMap(({ failures }) => failures),
        files: takesFiles ? [] : undefined,
      });
    },
  };
}
