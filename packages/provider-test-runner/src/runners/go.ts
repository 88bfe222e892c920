import { join } from 'node:path';
import type { Finding } from '@prebrief/core';
import { parseGo } from '../reports/go.js';
import { PACKAGE_FORMAT, parsePackages, relatedPackages } from '../selection/go.js';
import { conclude, execute, NO_TESTS, type Suite } from './runner.js';

const finding: Finding = { message: 'go was not found.', fix: 'Install Go, or add its folder to PATH.' };

export function goSuite(dir: string): Suite {
  return {
    runner: 'go test',
    dir,
    lacks: async (job) => ((await execute(job, dir, ['go', 'version'])).started ? undefined : finding),
    async run(job) {
      const listed = await execute(job, dir, ['go', 'list', '-e', '-f', PACKAGE_FORMAT, './...']);
      if (!listed.started) return { kind: 'missing', finding };
      if (listed.exitCode !== 0) return conclude(listed);
      const selected = relatedPackages(dir, parsePackages(listed.stdout), job.changed);
      if (selected.length === 0) return NO_TESTS;

      const ran = await execute(job, dir, ['go', 'test', '-json', ...selected.map(({ path }) => path)]);
      const dirs = new Map(selected.map((each) => [each.path, each.dir]));
      const report = parseGo(ran.stdout, ran.stderr, (path) => dirs.get(path) ?? dir);
      const files = selected.flatMap((each) => each.tests.map((name) => join(each.dir, name)));
      return conclude(ran, { ...report, files });
    },
  };
}
