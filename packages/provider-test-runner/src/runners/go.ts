import { join } from 'node:path';
import type { Finding } from '@prebrief/core';
import { readText } from '@prebrief/kit/text';
import { has } from '../paths.js';
import { parseGo } from '../reports/go.js';
import { without } from '../script/commands.js';
import { makeRecipe } from '../script/makefile.js';
import { PACKAGE_FORMAT, parsePackages, relatedPackages } from '../selection/go.js';
import { conclude, concludeUntouched, execute, withScratch } from './execute.js';
import { NO_TESTS, type Suite } from './runner.js';

const finding: Finding = {
  code: 'tests-runner-missing',
  message: 'go was not found.',
  fix: 'Install Go, or add its folder to PATH.',
};
const isPatternOf =
  (module?: string) =>
  (word: string): boolean =>
    (/^\.(?:\/|$)|\.\.\.$/.test(word) && !word.startsWith('-')) || `${word}/`.startsWith(`${module}/`);

/** `dir` holds a `go.mod`, or a `go.work` whose modules are tested as one. */
export function goSuite(dir: string): Suite {
  return {
    runner: 'go test',
    dir,
    language: 'Go',
    lacks: async (limits) => ((await execute(limits, dir, ['go', 'version'])).started ? undefined : finding),
    async run(job) {
      const recipe = await makeRecipe(dir, ['go', 'test'], job);
      if ('fix' in recipe) return { kind: 'unable', finding: recipe };
      const { env, args: given } = recipe;
      // A run that is superseded is killed, and would leave its build folder behind.
      const goTest = (words: readonly string[]) =>
        withScratch((scratch) =>
          execute(job, dir, ['go', 'test', ...words], { GOTMPDIR: job.env.GOTMPDIR ?? scratch, ...env }),
        );
      if (job.isUntouched) {
        const words = given.length > 0 ? given.map(({ value }) => value) : ['./...'];
        return concludeUntouched(await goTest(words));
      }
      const args = without(given, /^--?(?:v|json|cover|failfast)$/, /^--?(?:cover\w+|\w+profile|o)$/).map(
        ({ value }) => value,
      );
      const isPattern = isPatternOf(/^module\s+"?([^\s"]+)/m.exec(readText(join(dir, 'go.mod')))?.[1]);
      const flags = args.filter((word) => !isPattern(word));
      const tags = flags.filter((word, at) => /^--?tags\b/.test(word) || /^--?tags$/.test(flags[at - 1] ?? ''));
      const modules = has(dir, 'go.work')
        ? await execute(job, dir, ['go', 'list', '-m', '-f', '{{.Dir}}/...'], env)
        : undefined;
      const patterns =
        modules?.stdout.split('\n').filter(Boolean) ?? (args.some(isPattern) ? args.filter(isPattern) : ['./...']);

      const listed = await execute(job, dir, ['go', 'list', '-e', ...tags, '-f', PACKAGE_FORMAT, ...patterns], env);
      if (!listed.started) return { kind: 'unable', finding };
      if (listed.exitCode !== 0) return conclude(listed);
      const selected = relatedPackages(dir, parsePackages(listed.stdout), job.selection);
      if (selected.length === 0) return NO_TESTS;

      const test = (given: readonly string[]) => goTest(['-json', ...selected.map(({ path }) => path), ...given]);
      const first = await test(flags);
      // The race detector chooses no tests, and not every machine has it.
      const lacksRace = /-race (?:requires cgo|is not supported)/.test(first.stderr);
      const ran = lacksRace ? await test(flags.filter((flag) => flag !== '-race')) : first;
      const dirs = new Map(selected.map((each) => [each.path, each.dir]));
      const report = parseGo(ran.stdout, ran.stderr, (path) => dirs.get(path) ?? dir);
      const tests = new Map(selected.map((each) => [each.path, each.tests.map((name) => join(each.dir, name))]));
      const failures = report.failures.map((each) => ({
        ...each,
        runsWith: each.test && tests.get(each.group ?? '')?.[0],
      }));
      return conclude(ran, { ...report, failures, files: [...tests.values()].flat() });
    },
  };
}
