import { resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { pathArgument, readText } from '../paths.js';
import { parseTap } from '../reports/tap.js';
import { affectedScripts, isScript } from '../selection/javascript.js';
import { conclude, execute, NO_TESTS, type Suite } from './runner.js';
import { groupArguments, type Invocation } from './script.js';

/** Where `node --test` looks by itself. */
const USUAL_TESTS = ['**/test/**', '**/{test,test-*,*[._-]test}.*'];
const WITH_VALUE =
  /^(?:-[rC]|--(?:import|require|(?:experimental-)?loader|conditions|env-file(?:-if-exists)?|disable-warning|test-(?:reporter[\w-]*|coverage-\w+|concurrency|timeout|(?:name|skip)-pattern|isolation)))$/;
const DROPPED = /^--(?:test$|watch|test-(?:reporter|coverage|update)|experimental-test-coverage)/;

const READS_TYPESCRIPT = Boolean(Reflect.get(process.features, 'typescript'));
const isPlainScript = (file: string): boolean => /\.[cm]?js$/.test(file);

async function findTests(dir: string, patterns: readonly string[]): Promise<string[]> {
  const found = await glob(patterns, { cwd: dir, ignore: ['**/node_modules'] });
  return found.filter(isScript).map((file) => resolve(dir, file));
}

const usesNodeTest = (file: string): boolean => /['"]node:test['"]/.test(readText(file));

export const hasNodeTests = async (dir: string): Promise<boolean> =>
  (await findTests(dir, USUAL_TESTS)).some(usesNodeTest);

export function nodeSuite(dir: string, script?: Invocation): Suite {
  const groups = groupArguments(script?.args ?? [], WITH_VALUE).filter(([word = '']) => !DROPPED.test(word));
  const flags = groups.filter(([word]) => word?.startsWith('-')).flat();
  const patterns = groups.filter(([word]) => !word?.startsWith('-')).flat();
  const preloaded = flags.map((word) => resolve(dir, word.replace(/^-.*?=/, '')));
  return {
    runner: 'node --test',
    dir,
    lacks: async () => undefined,
    async run(job) {
      const found = await findTests(dir, patterns.length > 0 ? patterns : USUAL_TESTS);
      const runnable = patterns.length + flags.length > 0 || READS_TYPESCRIPT ? found : found.filter(isPlainScript);
      const tests = script ? runnable : runnable.filter(usesNodeTest);
      const affected = job.changed === 'all' ? undefined : await affectedScripts(dir, job.changed);
      const isAll = !affected || preloaded.some((file) => affected.has(file));
      const files = isAll ? tests : tests.filter((file) => affected.has(file));
      if (files.length === 0) return NO_TESTS;
      const line = [
        process.execPath,
        ...flags,
        '--test',
        '--test-reporter=tap',
        ...files.map((file) => pathArgument(dir, file)),
      ];
      const ran = await execute(job, dir, line, script?.env);
      const report = parseTap(ran.stdout);
      return conclude(ran, report && { ...report, files });
    },
  };
}
