import { readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Finding } from '@prebrief/core';
import { installedAt, readManifest, scriptEnv } from '@prebrief/kit/packages';
import { ancestors } from '@prebrief/kit/paths';
import { shellWord, throughShell } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { has } from '../paths.js';
import { joinReports } from '../reports/report.js';
import type { Delegation } from '../script/delegation.js';
import {
  ONLY_CHECKS,
  programAt,
  type Rewrite,
  type Step,
  scriptLine,
  stepsOf,
  textOf,
} from '../script/package-script.js';
import { bare } from '../selection/javascript.js';
import { runWarm } from '../vitest/warm-run.js';
import { ava } from './ava.js';
import { readOutput } from './command.js';
import { conclude, concludeUntouched, execute, notRunnable, withScratch } from './execute.js';
import { jest } from './jest.js';
import { mocha } from './mocha.js';
import { nodeTest } from './node.js';
import { type Job, NO_TESTS, type Outcome, type Suite } from './runner.js';
import type { ScriptRunner } from './script-runner.js';
import { vitest } from './vitest.js';

const RUNNERS: readonly ScriptRunner[] = [nodeTest, vitest, jest, mocha, ava];

const READS_COVERAGE = /\b(?:c8|nyc|lcov|codecov|coveralls)\b|coverage\//;
const RUNNER_CONFIG = /^(?:(?:jest|babel|ava)\.config\..*|\.(?:babel|mocha|swc)rc.*)$/;

function callIn(step: Step): { runner: ScriptRunner; at: number } | undefined {
  const found = RUNNERS.map((runner) => ({ runner, at: programAt(step.words, runner.isCalledBy) }));
  return found.find(({ at }) => at >= 0);
}

export const callsRunner = (steps: readonly Step[]): boolean => steps.some(callIn);

/** A package's `test` script, run as it is written but for the arguments of the runners in it. */
export function packageSuite(
  dir: string,
  scripts: Readonly<Record<string, string>>,
  name: string,
  above?: Delegation,
): Suite {
  const { wrappers = [], prelude = [] } = above ?? {};
  const lineWith = (rewrite: Rewrite): string => {
    const line = scriptLine(scripts, name, rewrite);
    const inner = shellWord(`cd ${shellWord(dir)} && ${line}`);
    if (!above || wrappers.length + prelude.length === 0) return line;
    return [`cd ${shellWord(above.dir)}`, ...prelude, [...wrappers, 'sh -c', inner].join(' ')].join(' && ');
  };
  const outermost = { assignments: [], words: wrappers.map((text) => ({ text, value: text })) };
  const steps = stepsOf(scripts, name).map((step) => ({ ...step, outer: [outermost, ...step.outer] }));
  const calls = steps.flatMap((step) => callIn(step) ?? []);
  const runners = [...new Set(calls.map(({ runner }) => runner))];
  const others = steps.filter((step) => !callIn(step));
  const needsCoverage = steps.some((step) =>
    [...step.outer, { words: step.words.slice(0, callIn(step)?.at) }].some((part) => READS_COVERAGE.test(textOf(part))),
  );
  const isPlain =
    others.length + prelude.length === 0 && !needsCoverage && !steps.some(({ isEntangled }) => isEntangled);
  const builds =
    prelude.length > 0 ||
    steps.slice(0, steps.findLastIndex(callIn)).some((step) => !callIn(step) && !ONLY_CHECKS.test(textOf(step)));
  const canSelect = calls.length > 0 && !needsCoverage && !runners.includes(mocha) && !runners.includes(ava);

  const absent = (): Finding | undefined => {
    const runner = runners.find((each) => each.package && !installedAt(each.package, dir));
    const fix = has(ancestors(dir).find((each) => has(each, 'yarn.lock')) ?? dir, '.pnp.cjs')
      ? `For Yarn Plug'n'Play, set testRunner's "command" to "yarn test".`
      : `Install that package's dependencies, or set testRunner's "command".`;
    return runner && { code: 'tests-runner-missing', message: `${runner.name} is not installed for ${dir}.`, fix };
  };

  const commandOf = (rewritten: readonly (string | undefined)[] = []): string =>
    steps
      .map(({ assignments, words }, index) =>
        [...assignments.map(({ text }) => text), rewritten[index] ?? words.map(({ text }) => text)].flat().join(' '),
      )
      .join(' && ');

  const runCold = (job: Job): Promise<Outcome> =>
    withScratch(async (scratch) => {
      if (job.selection !== 'all') writeFileSync(join(scratch, 'selection.json'), JSON.stringify(job.selection));
      const rewritten: (string | undefined)[] = [];
      for (const [index, step] of steps.entries()) {
        const { runner, at = 0 } = callIn(step) ?? {};
        const call = { program: basename(step.words[at]?.value ?? ''), args: step.words.slice(at + 1) };
        const args = await runner?.argumentsFor({ ...call, dir, job, scratch, index, needsCoverage });
        const start = step.words.slice(0, at + 1).map(({ text }) => text);
        rewritten.push(runner && (args ? [...start, ...args].join(' ') : 'true'));
      }
      if (rewritten.every((text) => text === 'true')) return NO_TESTS;
      const command = commandOf(rewritten);
      const callsNone = calls.length > 0 && rewritten.every((text) => text === undefined || text === 'true');
      const { file, args } = throughShell(lineWith(() => rewritten.shift()));
      // CI keeps a runner that we don't know out of its watch mode.
      const ran = await execute(job, dir, [file, ...args], {
        PREBRIEF_SCRATCH: scratch,
        ...(calls.length === 0 && { CI: 'true' }),
      });
      const report =
        calls.length > 0 ? joinReports(runners.flatMap((runner) => runner.read(ran, scratch))) : readOutput(ran);
      const said = notRunnable(ran);
      if (!said || report?.passed.length) {
        const outcome = conclude({ ...ran, command }, report);
        // With no test to run, only the script's other steps ran, and no report is due.
        return callsNone && outcome.kind === 'report' ? { ...outcome, isUnread: false } : outcome;
      }
      const message = `The test script of ${dir} could not be started (${said}).`;
      return {
        kind: 'unable',
        finding: absent() ?? { message, fix: `Install what it needs, or set testRunner's "command".` },
      };
    });

  return {
    language: 'JavaScript',
    runner: runners.map((runner) => runner.name).join(' and ') || 'the test script',
    dir,
    builds: above?.builds ? 'workspace' : builds || calls.length === 0 ? 'itself' : undefined,
    byFile: canSelect && !builds && runners.every(({ byFile }) => byFile),
    writes: () => !isPlain || runners.some(({ writes }) => writes),
    needsAll: (reached) => !canSelect || builds || isConfiguredBy(dir, steps, reached),
    lacks: async () => absent(),
    async run(given) {
      const job = {
        ...given,
        env: { ...scriptEnv(dir, given.env), npm_lifecycle_event: 'test' },
        selection: canSelect ? given.selection : 'all',
      } satisfies Job;
      if (job.isUntouched) {
        const { file, args } = throughShell(lineWith(() => undefined));
        return concludeUntouched({
          ...(await execute(job, dir, [file, ...args], { CI: 'true' })),
          command: commandOf(),
        });
      }
      const [step, call] = [steps[0], calls[0]];
      const canWarm = step && call?.runner === vitest && isPlain && steps.length === 1;
      const warm = canWarm ? await runWarm(dir, step, call.at, (text) => lineWith(() => text), job) : undefined;
      if (typeof warm === 'object') return warm;
      const outcome = await runCold(job);
      if (outcome.kind !== 'report') return outcome;
      if (warm?.includes('failed') && outcome.report.passed.length > 0) job.pool.coldOnly.add(dir);
      return { ...outcome, note: warm };
    },
  };
}

/** Whether a runner's settings are among these files or name one of them, as they do a set-up file. */
function isConfiguredBy(dir: string, steps: readonly Step[], reached: ReadonlySet<string>): boolean {
  const configs = readdirSync(dir).flatMap((name) => (RUNNER_CONFIG.test(name) ? join(dir, name) : []));
  for (const step of steps)
    for (const [, path = ''] of textOf(step).matchAll(/ (?:-c|--config)[ =](\S+)/g))
      if (!/vitest/.test(textOf(step))) configs.push(resolve(dir, path));
  const text = [...steps.map(textOf), JSON.stringify(readManifest(dir).jest ?? ''), ...configs.map(readText)].join(' ');
  const paths = text.replaceAll('<rootDir>', '.').match(/[\w./@-]*[./][\w./@-]+/g) ?? [];
  const named = new Set([...configs, ...paths.map((path) => resolve(dir, path))].map(bare));
  const isMapped = (file: string): boolean =>
    text.includes('moduleNameMapper') && basename(bare(file)) === 'index' && named.has(dirname(file));
  return [...reached].some((file) => named.has(bare(file)) || isMapped(file));
}
