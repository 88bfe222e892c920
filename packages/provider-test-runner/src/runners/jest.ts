import { join } from 'node:path';
import { readText } from '../paths.js';
import { parseJest } from '../reports/jest.js';
import { withHiddenImporters } from '../selection/javascript.js';
import { installed, notInstalled } from './manifest.js';
import { conclude, execute, type Suite, withScratch } from './runner.js';
import { groupArguments, type Invocation } from './script.js';

const WITH_VALUE =
  /^(?:-c|--(?:config|rootDir|env|testEnvironment|testTimeout|maxWorkers|selectProjects|testPathIgnorePatterns))$/;
const ALONE = /^(?:-i|--runInBand)$/;

export function jestSuite(dir: string, script?: Invocation): Suite {
  const args = groupArguments(script?.args ?? [], WITH_VALUE)
    .filter(([word = '']) => ALONE.test(word) || WITH_VALUE.test(word.replace(/=.*/, '')))
    .flat();
  return {
    runner: 'Jest',
    dir,
    lacks: async () => (installed('jest', dir) ? undefined : notInstalled('Jest', dir)),
    async run(job) {
      const home = installed('jest', dir);
      if (!home) return { kind: 'missing', finding: notInstalled('Jest', dir) };
      const changed = await withHiddenImporters(dir, job.changed);
      return withScratch(async (scratch) => {
        const path = join(scratch, 'report.json');
        const flags = ['--json', `--outputFile=${path}`, '--testLocationInResults', '--passWithNoTests', '--forceExit'];
        const selection = changed === 'all' ? [] : ['--findRelatedTests', ...changed];
        const line = [process.execPath, join(home, 'bin/jest.js'), ...args, ...flags, '--coverage=false', ...selection];
        return conclude(await execute(job, dir, line, script?.env), parseJest(readText(path)));
      });
    },
  };
}
