import { basename, join } from 'node:path';
import { installedAt, readManifest } from '@prebrief/kit/packages';
import { shellWord, throughShell } from '@prebrief/kit/process';
import * as z from 'zod';
import { parseJson } from '../reports/report.js';
import { execute } from '../runners/execute.js';
import type { Job, Outcome } from '../runners/runner.js';
import { vitestArguments } from '../runners/vitest.js';
import { isDynamic, type Word } from '../script/commands.js';
import type { Step } from '../script/package-script.js';

const FIRST_WARM_MAJOR = 3;
/** Wrappers that only set variables. */
const SETS_VARIABLES = /^(?:env|cross-env|dotenvx?|env-cmd)$/;
const LAUNCHER = /^(?:npx|(?:pnpm|yarn)(?: exec)?)?$/;
const MARK = 'prebrief-launch';
const PROBE = `console.log('\\n${MARK}' + JSON.stringify({ args: process.argv.slice(1), env: process.env }))`;
const launch = z.object({ args: z.array(z.string()), env: z.record(z.string(), z.string()) });

/**
 * Runs a script that is one call of Vitest in a process that stays loaded. Gives the reason where only a cold run is
 * sure to give the script's verdict.
 */
export async function runWarm(
  dir: string,
  step: Step,
  at: number,
  lineWith: (call: string) => string,
  job: Job,
): Promise<Outcome | string> {
  const home = installedAt('vitest', dir);
  if (!home || Number.parseInt(readManifest(home).version, 10) < FIRST_WARM_MAJOR) return 'cold';
  if (job.pool.coldOnly.has(dir)) return 'cold';
  const before = step.words.slice(0, at);
  const isLauncher = (words: readonly Word[]): boolean => LAUNCHER.test(words.map(({ value }) => value).join(' '));
  const wrappers = [...step.outer.map(({ words }) => words), before].filter((words) => !isLauncher(words));
  if (!wrappers.every(([first]) => SETS_VARIABLES.test(basename(first?.value ?? '')))) return 'cold';

  const args = vitestArguments(step.words.slice(at + 1));
  const assignments = [...step.outer, step].flatMap((each) => each.assignments);
  let given: z.output<typeof launch> | undefined = {
    args: args.map(({ value }) => value),
    env: Object.fromEntries(assignments.map(({ value }) => value.split(/=(.*)/s))),
  };
  // Only the wrappers and the shell know what they make of it, so they are asked.
  if (wrappers.length > 0 || [...assignments, ...args].some(isDynamic)) {
    const words = [...(isLauncher(before) ? [] : before).map(({ text }) => text), 'node', '-e', shellWord(PROBE), '--'];
    const { file, args: shellArgs } = throughShell(lineWith([...words, ...args.map(({ text }) => text)].join(' ')));
    given = parseJson(launch, (await execute(job, dir, [file, ...shellArgs])).stdout.split(MARK)[1] ?? '');
  }
  if (!given) return 'cold';
  const env = { ...job.env, PWD: dir, ...given.env, PREBRIEF_RUN: undefined };
  const answer = await job.pool.run({ cwd: dir, env, args: [join(home, 'dist/node.js'), ...given.args] }, job);
  const command = ['vitest run', ...args.map(({ text }) => text)].join(' ');
  if (answer.kind === 'timed-out') return { ...answer, command };
  if (answer.kind === 'report')
    return { kind: 'report', report: answer.report, command, note: answer.reusable ? 'warm' : 'cold' };
  return `cold, because warming failed: ${answer.kind === 'stale' ? 'files changed while it started' : answer.reason}`;
}
