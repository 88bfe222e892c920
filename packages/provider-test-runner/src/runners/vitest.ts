import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { VITEST_REPORTER } from '../entries.js';
import { parseJson, report } from '../reports/report.js';
import { type Word, without } from '../script/commands.js';
import type { ScriptRunner } from './script-runner.js';

/** What would keep Vitest running, stop it early, choose by git, rewrite snapshots or redirect its report. */
const ALONE = /^(?:-[wu]|--(?:run|(?:no-)?watch|ui|open|api|update|(?:no-)?cache))$/;
const WITH_VALUE = /^--(?:reporter|bail|changed|outputFile[.\w]*)$/;

/** The project's own arguments, which both a warm and a cold run get. */
export function vitestArguments(args: readonly Word[], needsCoverage = false): Word[] {
  const at = args.findIndex(({ value }, index) => value === 'run' || (index === 0 && /^(?:watch|dev)$/.test(value)));
  const rest = args.filter((_, index) => index !== at);
  const kept = without(
    rest.filter(({ value }) => value !== '--'),
    ALONE,
    WITH_VALUE,
  );
  return needsCoverage
    ? kept
    : without(
        kept,
        /^--(?:no-)?coverage(?:\.enabled|\.all|\.thresholds\.100)?$/,
        /^--coverage\.[.\w]+$(?<!enabled|all|100)/,
      );
}

export const vitest: ScriptRunner = {
  name: 'Vitest',
  package: 'vitest',
  byFile: true,
  isCalledBy: (program, [first = '']) =>
    /^vitest(?:\.mjs)?$/.test(program) && !/^(?:bench|typecheck|list|related)$/.test(first),
  argumentsFor: ({ args, job, needsCoverage }) => [
    'run',
    ...vitestArguments(args, needsCoverage).map(({ text }) => text),
    ...(job.selection === 'all' || args.some(({ value }) => value.startsWith('--passWithNoTests'))
      ? []
      : ['--passWithNoTests']),
    ...['--bail=0', shellWord(`--reporter=${VITEST_REPORTER}`)],
    // Early versions take `--coverage.enabled=false` for a text, which is true.
    ...(needsCoverage ? [] : ['--no-coverage.enabled']),
  ],
  read: (_, scratch) =>
    readdirSync(scratch).flatMap(
      (name) => (name.startsWith('vitest-') && parseJson(report, readText(join(scratch, name)))) || [],
    ),
};
