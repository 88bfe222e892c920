import type { Failure, Verdict } from '@prebrief/core';
import {
  canonical,
  faultProblem,
  joinLines,
  messageOf,
  oneLine,
  type Prepared,
  plain,
  receiptOf,
  type SampleEdit,
} from '@prebrief/runtime';
import { type Base, baseOf, changedFiles, editOf, withCopyOfTree } from '../check/changes.js';
import { judge, notChecked, outcomeOf, type Replay, replay } from '../check/replay.js';
import { EXAMPLE } from '../providers/named.js';
import { checksEdits, givesFeedback } from '../providers/prerequisites.js';
import type { Project } from '../settings/project.js';
import { dim, indent, say, sayJson, section } from '../terminal/output.js';
import type { PrebriefCommand } from './command.js';

/** A verdict, and whose it is. */
type Judged = Verdict & { provider: string };

interface Checked {
  base?: string;
  files: string[];
  /** The entries that were not run, each with the reason. */
  skipped: string[];
  verdicts: Judged[];
}

/** A verdict for what kept a check from being run. */
const obstacle = (summary: string, fix?: string, provider = 'prebrief'): Judged => ({
  provider,
  ...notChecked(summary, fix),
});

/** The verdicts of each entry that listens to edits. */
async function verdictsOf(entries: Prepared[], setup: Replay): Promise<Judged[][]> {
  const files = setup.edits.map(({ file }) => file);
  return (await replay(entries, setup)).map((each) =>
    judge(each, files).map((verdict) => ({ provider: each.prepared.entry.provider, ...verdict })),
  );
}

/** An entry with side effects may be a formatter, so it gets a copy of the tree to write in. */
async function verdictsInCopy(entries: Prepared[], base: Base, setup: Replay): Promise<Judged[][]> {
  if (entries.length === 0) return [];
  try {
    return await withCopyOfTree(base, async (copy) => {
      const edits = setup.edits.map((edit) => ({ ...edit, file: copy.pathOf(edit.file) }));
      const verdicts = await verdictsOf(entries, { ...setup, edits, dir: copy.pathOf(setup.dir) });
      return JSON.parse(JSON.stringify(verdicts), (_key, value) =>
        typeof value === 'string' ? copy.inTree(value) : value,
      );
    });
  } catch (error) {
    const why = `scripts run in a copy of the tree, which could not be made: ${messageOf(error)}`;
    return [[obstacle(why, 'Set TMPDIR to a folder with room for it.')]];
  }
}

/** Runs the entries that check edits on all that differs from `ref`. Throws if it can't begin. */
async function checkChanges(project: Project, ref: string | undefined): Promise<Checked> {
  const compared = await baseOf(project.dir, ref);
  const { base } = compared;
  const files = await changedFiles(compared);
  const { entries, problems } = project.onDisk().read();
  const skipped = entries
    .filter((entry) => givesFeedback(entry) && entry.adopted)
    .map(
      ({ file, location }) =>
        `${file}: ${location} is an adopted hook, which may do more than check`,
    );
  const checking = entries.filter(checksEdits);
  if (checking.length > 0 && files.length === 0) return { base, files, skipped, verdicts: [] };

  const prepared = await project.prepare(checking);
  const ready = prepared.filter(({ fault }) => !fault);
  // An entry that tracks edits reads them itself.
  const needsText = ready.some(({ provider }) => !provider?.traits.tracksEdits);
  const edits: SampleEdit[] = [];
  for (const file of files)
    edits.push(needsText ? await editOf(compared, file) : { file, removed: '', added: '' });
  const setup = { project, dir: project.dir, base, edits };
  const writing = ready.filter(({ provider }) => provider?.traits.sideEffects);
  const reading = ready.filter((each) => !writing.includes(each));
  const answers = await Promise.all([
    verdictsOf(reading, setup),
    verdictsInCopy(writing, compared, setup),
  ]);

  const more = `For more, run: ${project.cli} doctor`;
  const faults = prepared.flatMap(({ entry, fault }) =>
    fault ? obstacle(faultProblem(entry.provider, fault).line, more, entry.provider) : [],
  );
  const all = [...problems.map(({ line }) => obstacle(line, more)), ...faults, ...answers.flat(2)];
  if (faults.length + answers.flat().length === 0) {
    const fix = `Add one, as in: ${project.cli} add ${EXAMPLE.name}`;
    all.push(obstacle('no entry in the settings gives feedback on edits', fix));
  }
  const verdicts = [...new Map(all.map((each) => [canonical(each), each])).values()];
  return { base, files, skipped, verdicts };
}

const EXIT_CODES = { passed: 0, failed: 1, 'not-checked': 2 };

/** More of one age would push the others off the screen. */
const MOST_SHOWN = 10;

const HEADINGS: Record<Failure['age'], string> = {
  new: 'Broken by these changes:',
  unknown: 'Failing, and not known to be caused by these changes:',
  flaky: 'Flaky:',
  older: 'Already failing before:',
};

function failureLines(failures: readonly Failure[], age: string): string[] {
  const texts = failures
    .filter((failure) => failure.age === age)
    .map(({ name, message = '' }) =>
      plain(joinLines(oneLine(name, 1000), age === 'older' ? '' : indent(message))),
    );
  const lines = [...new Set(texts)];
  const hidden = lines.length - MOST_SHOWN;
  if (hidden > 1) lines.splice(MOST_SHOWN, hidden, `and ${hidden} more, which --json lists`);
  return lines;
}

function describe({ base, files, verdicts, skipped }: Checked): string[] {
  const failures = verdicts.flatMap((each) => each.failures ?? []);
  const lines = [
    ...Object.entries(HEADINGS).flatMap(([age, title]) =>
      section(title, failureLines(failures, age)),
    ),
    ...skipped.map((line) => dim(`Not run: ${plain(line)}.`)),
  ];
  const checked = verdicts.filter(({ outcome }) => outcome !== 'not-checked');
  if (checked.length > 0) lines.push(receiptOf(checked));
  for (const { summary, fix = '' } of verdicts.filter((each) => !checked.includes(each)))
    lines.push(plain(`Not checked: ${summary}\n${indent(fix)}`));
  if (verdicts.length > 0) return lines;
  const isSame = files.length === 0;
  return [
    ...lines,
    isSame ? `Nothing differs from ${base?.slice(0, 12)}.` : 'No check covers the changed files.',
  ];
}

async function check(project: Project, { base, json }: { base?: string; json?: boolean }) {
  // Whatever ends this early has checked nothing.
  process.exitCode = EXIT_CODES['not-checked'];
  const checked = await checkChanges(project, base).catch(
    (error): Checked => ({ files: [], skipped: [], verdicts: [obstacle(messageOf(error))] }),
  );
  const outcome = outcomeOf(checked.verdicts);
  process.exitCode = EXIT_CODES[outcome];
  if (json) sayJson({ outcome, ...checked });
  else say(...describe(checked));
}

export const checkCommand = (program: PrebriefCommand) =>
  program
    .command('check')
    .description(
      'say what your changes broke, and exit with 1 if something did or with 2 if it could not check',
    )
    .option(
      '--base <ref>',
      'check all changes since HEAD branched off this ref, not only uncommitted ones',
    )
    .jsonOption()
    .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_CODES['not-checked']))
    .examples('', '--base origin/main --json')
    .projectAction(check);
