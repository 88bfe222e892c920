import { readdirSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { worktreesBelow } from '@prebrief/kit/git';
import { shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { parseJest } from '../reports/jest.js';
import { without } from '../script/commands.js';
import type { Selection } from './runner.js';
import type { ScriptRunner } from './script-runner.js';

/** What would keep Jest running, stop it early, choose by git, rewrite snapshots or redirect its report. */
const ALONE = /^(?:-[bou]|--(?:watch(?:All)?|bail|onlyChanged|lastCommit|onlyFailures|update-?[sS]napshot|json))$/;
const WITH_VALUE = /^--(?:outputFile|reporters|testResultsProcessor|changedSince)$/;
const COVERAGE = /^--(?:coverage|collect-?[cC]overage)$/;

/** Jest applies a filter after its own choice of tests. Until version 30 it wants objects. */
const filterFor = (selection: Selection, worktrees: readonly string[]): string => `
const chosen = ${selection === 'all' ? 'undefined' : `new Set(${JSON.stringify(selection)})`};
const isWanted = (test) => (chosen ? chosen.has(test) : !${JSON.stringify(worktrees.map((dir) => dir + sep))}.some((dir) => test.startsWith(dir)));
module.exports = async (paths) => ({ filtered: paths.filter(isWanted).flatMap((test) => [test, { test }]) });`;

export const jest: ScriptRunner = {
  name: 'Jest',
  package: 'jest',
  byFile: true,
  isCalledBy: (program, [first]) =>
    /^jest(?:\.js)?$/.test(program) || (/^(?:react-scripts|craco)$/.test(program) && first === 'test'),
  argumentsFor({ program, args, dir, job, scratch, index, needsCoverage }) {
    const kept = without(needsCoverage ? args : without(args, COVERAGE), ALONE, WITH_VALUE).map(({ text }) => text);
    const filter = join(scratch, 'filter.cjs');
    const worktrees = worktreesBelow(dir);
    writeFileSync(filter, filterFor(job.selection, worktrees));
    const selects =
      (job.selection !== 'all' || worktrees.length > 0) && !kept.some((word) => word.startsWith('--filter'));
    const ours = [
      ...['--reporters=default', '--json', `--outputFile=${join(scratch, `jest-${index}.json`)}`],
      ...['--testLocationInResults', '--forceExit', '--bail=0'],
      ...(selects ? [`--filter=${filter}`, '--passWithNoTests'] : []),
      ...(needsCoverage ? [] : ['--coverage=false']),
      ...(job.copy ? [] : ['--ci=true']),
      '--watchAll=false',
    ];
    return kept.toSpliced(program.startsWith('jest') ? 0 : 1, 0, ...ours.map(shellWord));
  },
  read: (_, scratch) =>
    readdirSync(scratch).flatMap(
      (name) => (name.startsWith('jest-') && parseJest(readText(join(scratch, name)))) || [],
    ),
};
