// What `init` and `doctor` say of a provider that checks edits.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { withScratch } from '../edits/scratch.js';
import { TreeStates } from '../edits/states.js';
import { openRepository } from '../git/repository.js';
import { isInside, realPath, relativePath, stampOf } from '../paths/index.js';
import { agesOf } from './ages.js';
import { TEST_FILE } from './describe.js';
import { type Order, type Outcome, observe } from './observe.js';
import { count } from './output.js';
import { seconds } from './runs.js';
import { kindOf, ProjectCommands } from './select.js';
import type { Checker, FoundCommand } from './tool.js';
import { causeOf, NOUNS } from './verdicts.js';

/** No language accepts this at the end of a file. */
const SEED = '\n)]} seeded by prebrief doctor\n';
const MOST_SEEDS = 3;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|php|c|cc|cpp|cs|swift|exs?|sh)$/;

/**
 * The whole `check` of a provider that uses `checkEdits`. It gives one finding for each command, which with the
 * context's `trial` also says how a run in a copy went.
 */
export function checkSetup(context: CheckContext, checker: Checker): Promise<Finding[]> {
  return withScratch(async (store) => {
    const projectDir = realPath(context.projectDir);
    const repository = await openRepository({ cwd: projectDir, env: context.env });
    const tree = { root: repository?.root ?? projectDir, repository, env: context.env };
    const states = new TreeStates(tree, store);
    const state = await states.take();
    const commands = new ProjectCommands(
      tree,
      projectDir,
      await states.paths(state, 'folders'),
      checker.tools,
    ).outermost();
    if (commands.length === 0) return checker.nothingFound ? [checker.nothingFound] : [];

    const files = context.trial ? (await states.paths(state)).map((path) => join(tree.root, path)) : [];
    const works = commands.some(({ lacks }) => !lacks) ? 'partly' : undefined;
    const findings: Finding[] = [];
    for (const command of commands) {
      const folder = relativePath(projectDir, command.dir);
      const name = `\`${command.line}\`${folder && ` in ${folder}`}`;
      const own = files.filter(
        (file) => isInside(command.dir, file) && checker.concerns?.(relativePath(projectDir, file)) !== false,
      );
      const samples = samplesFor(command, own);
      const order: Order = {
        checker,
        tree,
        command,
        files: samples,
        wrapper: [],
        limits: context,
        replacements: new Map(),
      };
      const others = command.others?.map((line) => `\`${line}\``).join(', ');
      const choice = others ? `There is also ${others}. To run another command, set "command".` : '';
      if (command.lacks) findings.push({ ...command.lacks, works });
      else if (!context.trial)
        findings.push({ code: 'check-command', message: `Runs ${name}.`, fix: choice, works: 'fully' });
      else findings.push(await tryOut(order, name, choice, context.trial === 'seed'));
    }
    return findings;
  });
}

async function tryOut(order: Order, name: string, choice: string, seeds: boolean): Promise<Finding> {
  const fine = (text: string): Finding => ({
    code: 'check-command',
    message: `${name} ${text}`,
    fix: choice,
    works: 'fully',
  });
  const flawed = (text: string, fix: string): Finding => ({
    code: 'check-trial',
    message: `${name} ${text}`,
    fix: `${fix} ${choice}`.trim(),
    works: 'partly',
  });
  let outcome: Outcome;
  try {
    outcome = await observe(order);
  } catch (error) {
    const why = error instanceof Error ? error.message : error;
    return flawed(`could not be tried in a copy: ${why}.`, 'A failure can then be compared only with the last turn.');
  }
  const time = seconds(outcome.ms);
  if (outcome.end === 'late') return fine(`had not ended after ${time}, so it will run in the background.`);
  const { command } = order;
  const failures = outcome.failures.filter(({ isWarning }) => !isWarning);
  const [first] = agesOf(outcome, outcome).filter(({ age }) => age === 'unknown');
  if (first) {
    const text = `fails as the project is now (${time}), and edits will go unchecked until it gets to its end.`;
    return flawed(text, causeOf(first, command, command.dir));
  }
  const passed = outcome.passed.length > 0 ? `${count(outcome.passed.length, 'test')} passed` : 'it passed';
  const result = failures.length > 0 ? `${count(failures.length, NOUNS[kindOf(command)])} already` : passed;
  const told = `took ${time}: ${result}.`;
  if (!seeds) return fine(told);

  const ran = outcome.reached.filter((file) => stampOf(file) && !failures.some((each) => each.file === file));
  const candidates = [...new Set([...ran.slice(0, 1), ...order.files])].slice(0, MOST_SEEDS);
  for (const file of candidates) {
    const path = relativePath(order.tree.root, file);
    const bytes = Buffer.concat([readFileSync(file), Buffer.from(SEED)]);
    const seeded = await observe({ ...order, replacements: new Map([[path, { bytes, mode: '100755' }]]) });
    if (seeded.end === 'late') return fine(`${told} The time ran out before a seeded failure was tried.`);
    const isNoticed = agesOf(seeded, outcome).some(({ age, isWarning }) => age === 'new' && !isWarning);
    if (isNoticed) return fine(`${told} A failure that was seeded in a copy of ${path} came out as new.`);
  }
  const paths = candidates.map((file) => relativePath(order.tree.root, file)).join(', ');
  if (!paths) return fine(`${told} The project has no source in which to seed a failure.`);
  return flawed(`did not notice a failure that was seeded in a copy of ${paths}.`, 'Check that it covers those files.');
}

/** The sources that the command is likeliest to read: tests for a test command, and else the largest. */
function samplesFor(command: FoundCommand, files: readonly string[]): string[] {
  const sources = files.filter((file) => CODE.test(file) && command.sources?.test(file) !== false && stampOf(file));
  const isWanted = (file: string): boolean => TEST_FILE.test(file) === (kindOf(command) === 'test');
  const pool = sources.some(isWanted) ? sources.filter(isWanted) : sources.length > 0 ? sources : files.filter(stampOf);
  const rank = (file: string): number =>
    (/[/\\](?:src|lib|app)[/\\]/.test(file) ? 1e6 : 0) + Math.min(lstatSync(file).size, 1e5);
  const ranked = pool.slice(0, 2000).map((file) => ({ file, rank: rank(file) }));
  return ranked
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MOST_SEEDS)
    .map(({ file }) => file);
}
