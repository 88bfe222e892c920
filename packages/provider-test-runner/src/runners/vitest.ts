import { join } from 'node:path';
import { VITEST_REPORTER } from '../entries.js';
import { readText } from '../paths.js';
import { parseJson, report } from '../reports/report.js';
import { withHiddenImporters } from '../selection/javascript.js';
import { installed, notInstalled, readManifest } from './manifest.js';
import { conclude, execute, type Job, type Outcome, type Suite, withScratch } from './runner.js';
import { groupArguments, type Invocation } from './script.js';

const FIRST_WARM_MAJOR = 3;
/** Words of the project's script that would keep Vitest running, rewrite snapshots or redirect its report. */
const DROPPED =
  /^(?:run|watch|dev|related|-[wu]|--(?:run|watch|ui|open|api|update|changed|bail|(?:no-)?coverage|reporter|outputFile|passWithNoTests)\b.*)$/;

export function vitestSuite(dir: string, script?: Invocation): Suite {
  const args = groupArguments(
    script?.args ?? [],
    /^--(?:reporter|bail|outputFile[.\w]*|coverage\.(?!enabled)[.\w]+|project|dir|mode)$/,
  )
    .filter(([word = '']) => !DROPPED.test(word))
    .flat();
  return {
    runner: 'Vitest',
    dir,
    lacks: async () => (installed('vitest', dir) ? undefined : notInstalled('Vitest', dir)),
    async run(given) {
      const home = installed('vitest', dir);
      if (!home) return { kind: 'missing', finding: notInstalled('Vitest', dir) };
      const job = {
        ...given,
        env: { ...given.env, ...script?.env },
        changed: await withHiddenImporters(dir, given.changed),
      };
      const major = Number.parseInt(readManifest(home).version, 10);
      if (major < FIRST_WARM_MAJOR || job.pool.coldOnly.has(dir)) return runCold(home, dir, args, job, 'cold');

      const answer = await job.pool.run({ cwd: dir, env: job.env, args: [join(home, 'dist/node.js'), ...args] }, job);
      if (answer.kind === 'timed-out') return answer;
      if (answer.kind === 'report') return { ...answer, note: answer.reusable ? 'warm' : 'cold' };
      const reason = answer.kind === 'stale' ? 'files changed while it started' : answer.reason;
      const outcome = await runCold(home, dir, args, job, `cold, because warming failed: ${reason}`);
      const ranTests = outcome.kind === 'report' && outcome.report.passed > 0;
      if (ranTests && answer.kind === 'broken') job.pool.coldOnly.add(dir);
      return outcome;
    },
  };
}

function runCold(home: string, dir: string, args: readonly string[], job: Job, note: string): Promise<Outcome> {
  return withScratch(async (scratch) => {
    const path = join(scratch, 'report.json');
    const selection = job.changed === 'all' ? ['run'] : ['related', ...job.changed];
    const flags = ['--run', '--passWithNoTests', '--coverage.enabled=false', `--reporter=${VITEST_REPORTER}`];
    const line = [process.execPath, join(home, 'vitest.mjs'), ...selection, ...args, ...flags];
    const ran = await execute(job, dir, line, { PREBRIEF_REPORT: path });
    const outcome = conclude(ran, parseJson(report, readText(path)));
    return outcome.kind === 'report' ? { ...outcome, note } : outcome;
  });
}
