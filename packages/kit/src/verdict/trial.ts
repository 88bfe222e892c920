// What `init` and `doctor` say of a provider that checks edits.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { withScratch } from '../edits/scratch.js';
import { TreeStates } from '../edits/states.js';
import { openRepository } from '../git/repository.js';
import { isInside, realPath, relativePath, statsOf } from '../paths/index.js';
import { GRACE_MS } from '../process/tree.js';
import { countOf } from '../text/counts.js';
import { messageOf } from '../text/read.js';
import { agesOf, isBreak } from './ages.js';
import { TEST_FILE } from './failure.js';
import { observe } from './observe.js';
import type { Outcome, RunRequest } from './outcome.js';
import { causeOf, NOUNS, nameOf } from './receipt.js';
import { ProjectCommands } from './select.js';
import { seconds } from './text.js';
import type { Checker, FoundCommand } from './tool.js';

/** No language accepts this at the end of a file. */
const MISTAKE = '\n)]} added by prebrief doctor\n';
const MOST_SAMPLES = 3;
/** What a late run needs after its deadline: its time to clean up, and ours to remove the copy. */
const ENDING_MS = GRACE_MS + 1000;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|php|c|cc|cpp|cs|swift|exs?|sh)$/;

const note = (message: string, fix = '', code = 'check-command'): Finding => ({
  code,
  message,
  fix,
  works: 'fully',
});
const flaw = (message: string, fix: string): Finding => ({
  ...note(message, fix, 'check-trial'),
  works: 'partly',
});
const late = (message: string): Finding =>
  note(message, 'To give it longer, run: prebrief doctor --trial-seconds 300', 'trial-skipped');

/**
 * The whole `check` of a provider that uses `checkEdits`. It gives one finding for each command,
 * which with the context's `trial` also says how a run in a copy went.
 */
export function checkSetup(context: CheckContext, checker: Checker): Promise<Finding[]> {
  return withScratch(async (store) => {
    const { env, signal, trial } = context;
    const projectDir = realPath(context.projectDir);
    const repository = await openRepository({ cwd: projectDir, env });
    const tree = { root: repository?.root ?? projectDir, repository, env };
    const states = new TreeStates(tree, store);
    const state = await states.take();
    const folders = await states.paths(state, 'folders');
    const commands = new ProjectCommands(tree, projectDir, folders, checker.tools).outermost();
    if (commands.length === 0) return checker.nothingFound ? [checker.nothingFound] : [];

    const files = (trial ? await states.paths(state) : [])
      .map((path) => join(tree.root, path))
      .filter((file) => checker.concerns?.(relativePath(projectDir, file)) !== false);
    const endsAt = context.deadline - Math.min(ENDING_MS, (context.deadline - Date.now()) / 4);
    const findings: Finding[] = [];
    for (const [index, command] of commands.entries()) {
      const folder = relativePath(projectDir, command.dir);
      const name = `\`${command.line}\`${folder && ` in ${folder}`}`;
      if (command.lacks) {
        const works = commands.some(({ lacks }) => !lacks) ? 'partly' : undefined;
        findings.push({ ...command.lacks, works });
      } else if (trial) {
        // Each command gets its share of the time, so that a slow one leaves some for the next.
        const deadline = Date.now() + (endsAt - Date.now()) / (commands.length - index);
        const limits = { env, signal, deadline };
        const request = { checker, tree, command, files: samplesFor(command, files), limits };
        const finding = await tryOut(request, trial === 'seed').catch((error) =>
          notTried(error, deadline),
        );
        findings.push({ ...finding, message: `${name} ${finding.message}` });
      } else {
        const others = command.others?.map((line) => `\`${line}\``).join(', ');
        const fix =
          others &&
          `The project also has ${others}. To run another command, set the entry's "command".`;
        findings.push(note(`Runs ${name}.`, fix));
      }
    }
    return findings;
  });
}

// The messages from here on are about a command, whose name is put before them.

function notTried(error: unknown, deadline: number): Finding {
  if (Date.now() >= deadline) return late('was not tried to its end, because the time ran out.');
  const fix = 'Run it yourself. Without a copy, a failure can be compared only with the last turn.';
  return note(`could not be tried in a copy: ${messageOf(error)}.`, fix, 'trial-skipped');
}

async function tryOut(request: RunRequest, addsMistake: boolean): Promise<Finding> {
  const { command } = request;
  const outcome = await observe({ ...request, replacements: new Map() });
  const time = seconds(outcome.ms);
  if (outcome.end === 'late') return late(`had not ended after ${time}, and was stopped.`);
  // Compared with itself, a failure is older unless it has kept the run from getting to its end.
  const failures = agesOf(outcome, outcome).filter(({ isWarning }) => !isWarning);
  const obstacle = failures.find(({ age }) => age === 'unknown');
  if (obstacle) {
    const text = `already fails, perhaps before its last step (${time}, in a copy). Until that is mended, edits go unchecked.`;
    return flaw(text, causeOf(obstacle, command, command.dir));
  }

  const [first] = failures;
  const passed = outcome.passedCount;
  const result = first
    ? `${countOf(failures.length, NOUNS[command.kind])} already, such as ${nameOf(first, command, command.dir)}`
    : `${passed ? countOf(passed, 'test') : 'it'} passed`;
  const proof = addsMistake ? await tryMistake(request, outcome) : note('');
  const message = `took ${time}: ${result}. ${proof.message}`.trim();
  if (!first || proof.fix) return { ...proof, message };
  const fix = `The agent is not blamed for those. If the command passes when you run it, set the entry's "command".`;
  return note(message, fix, 'trial-failing');
}

const isFile = (file: string): boolean => Boolean(statsOf(file)?.isFile());

/** Breaks a source in a copy, and requires the command to show that as a new failure. */
async function tryMistake(request: RunRequest, before: Outcome): Promise<Finding> {
  const { root } = request.tree;
  const hasFailed = (file: string): boolean => before.failures.some((each) => each.file === file);
  const passing = before.reached.find(
    (file) => isInside(root, file) && isFile(file) && !hasFailed(file),
  );
  const files = [...new Set([passing ?? [], request.files].flat())].slice(0, MOST_SAMPLES);
  if (files.length === 0) return note('The project has no source in which to try a mistake.');
  const paths = files.map((file) => relativePath(root, file));
  for (const path of paths) {
    const file = join(root, path);
    const bytes = Buffer.concat([readFileSync(file), Buffer.from(MISTAKE)]);
    const replacements = new Map([[path, { bytes, mode: lstatSync(file).mode.toString(8) }]]);
    const broken = await observe({ ...request, files: [file], replacements });
    if (broken.end === 'late') return late('The time ran out before a mistake was tried.');
    if (agesOf(broken, before).some(isBreak))
      return note(`It caught a mistake that was put into a copy of ${path}.`);
  }
  const fix = `Make the command cover those files, or set the entry's "command" to one that does.`;
  return flaw(`It missed a mistake that was put into a copy of ${paths.join(', ')}.`, fix);
}

/** The files that the command is likeliest to read: tests for a test command, and else sources. */
function samplesFor(command: FoundCommand, files: readonly string[]): string[] {
  const rankOf = (file: string): number => {
    if (!CODE.test(file) || command.sources?.test(file) === false) return 0;
    if (TEST_FILE.test(file) !== (command.kind === 'test')) return 1;
    return /^\/(?:.*\/)?(?:src|lib|app)\//.test(file.slice(command.dir.length)) ? 3 : 2;
  };
  // A hidden folder holds the files of tools, such as our own hooks, and not the project's code.
  const isHidden = (file: string): boolean => /(^|\/)\./.test(relativePath(command.dir, file));
  return files
    .filter((file) => isInside(command.dir, file) && !isHidden(file))
    .sort((one, other) => rankOf(other) - rankOf(one))
    .slice(0, 10 * MOST_SAMPLES)
    .filter(isFile)
    .slice(0, MOST_SAMPLES);
}
