// Tries each entry that checks edits, in a copy of the tree. One that names its commands tries them
// itself, with a seeded failure. Any other, such as a script, is sent a made-up edit.
import { execFileSync } from 'node:child_process';
import { appendFileSync, lstatSync, truncateSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Copy } from '@prebrief/kit/edits';
import { relativePath } from '@prebrief/kit/paths';
import {
  type Diagnosis,
  finding,
  messageOf,
  note,
  ok,
  oneLine,
  type Prepared,
  type SampleEdit,
} from '@prebrief/runtime';
import { baseOf, withCopyOfTree } from '../check/changes.js';
import { judge, type Replay, type Replayed, replay } from '../check/replay.js';
import { areAlike, checksEdits, type Inspected, tryCommands } from '../providers/prerequisites.js';
import { NOT_OWN } from '../providers/suggestions.js';
import type { Project } from '../settings/project.js';
import { diagnosisOf, nameOf } from './entries.js';

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|scala|rb|php|cs|swift|exs?|dart|c|cc|cpp)$/;
const MOST_SAMPLES = 3;
const GIT_SETTINGS = '-c user.name=prebrief -c user.email= -c core.hooksPath=/dev/null'.split(' ');

/** One source file of each of the project's commonest kinds, or else any file. */
function samplesOf(paths: readonly string[]): string[] {
  const sources = paths.filter((path) => SOURCE.test(path));
  const endings = new Set(sources.map(extname));
  const groups = [...endings].map((ending) => sources.filter((path) => path.endsWith(ending)));
  const commonest = groups.sort((a, b) => b.length - a.length).slice(0, MOST_SAMPLES);
  return (commonest.length > 0 ? commonest : [paths]).flatMap((group) => group.slice(0, 1));
}

/**
 * Makes an edit that breaks nothing, in a copy of the tree. It commits a few sources with one blank
 * line more and takes that line out again, so each file is left as the user has it.
 */
async function editSamples(
  root: string,
  dir: string,
): Promise<{ base: string; edits: SampleEdit[] }> {
  // If the copy has no repository, git must not find another above it.
  const env = { ...process.env, GIT_DIR: join(root, '.git'), GIT_WORK_TREE: root };
  const git = (line: string): string =>
    execFileSync('git', [...GIT_SETTINGS, ...line.split(' ')], {
      cwd: dir,
      env,
      stdio: 'pipe',
      maxBuffer: 2 ** 30,
    }).toString();
  const isOwnFile = (path: string) =>
    !path.split('/').some((step) => NOT_OWN.test(step)) &&
    lstatSync(join(dir, path), { throwIfNoEntry: false })?.isFile();
  const paths = git('ls-files -z --cached --others --exclude-standard').split('\0');
  const files = samplesOf(paths.filter(isOwnFile)).map((path) => join(dir, path));
  if (files.length === 0) throw new Error('the project has no file to edit.');

  for (const file of files) appendFileSync(file, '\n');
  git('add --all :/');
  git('-c gc.auto=0 -c maintenance.auto=false commit --allow-empty --no-gpg-sign --message Trial');
  for (const file of files) truncateSync(file, lstatSync(file).size - 1);
  const edits = files.map((file) => ({ file, removed: '\n', added: '' }));
  return { base: git('rev-parse HEAD').trim(), edits };
}

const MOST_NOTES = 8;

/** Providers note the commands that they ran. For a script, the entry itself has the command. */
function notesOf({ prepared, briefings }: Replayed): string[] {
  const { command, args = [] } = prepared.entry.options;
  // A run's notes start with its problems, whose advice is for a session and not for a trial.
  const notes = briefings.flatMap(({ runs }) =>
    runs.flatMap((run) => run.notes.slice(run.problems.length)),
  );
  if (command && !prepared.provider?.traits.tracksEdits)
    notes.unshift(`Ran: ${[command, args].flat().join(' ')}`);
  return [...new Set(notes)].slice(0, MOST_NOTES);
}

function diagnose(replayed: Replayed, setup: Replay, copy: Copy, allowedMs: number): Diagnosis {
  const { entry } = replayed.prepared;
  const provider = `${nameOf(entry)} on ${entry.event}`;
  const ms = replayed.briefings.flatMap(({ runs }) => runs).reduce((sum, run) => sum + run.ms, 0);
  const withDetails = (result: string): string =>
    [`${result.replace(/\.$/, '')} (${(ms / 1000).toFixed(1)} s).`, ...notesOf(replayed)]
      .map((line) => oneLine(copy.inTree(line), 400))
      .join('\n    ');
  const verdicts = judge(replayed, []);
  const summary = verdicts.map((each) => each.summary).join('; ');

  const gap = verdicts.find(({ outcome }) => outcome === 'not-checked');
  // A provider stops a little before its deadline, so that it can say that it did.
  if (gap && ms > allowedMs - Math.min(3000, allowedMs / 2))
    return note('trial-skipped', {
      what: `${provider}: ${withDetails('the trial ran out of time')}`,
      fix: `To give it longer: ${setup.project.cli} doctor --trial-seconds 300`,
    });
  if (gap) {
    const fix = copy.inTree(gap.fix ?? `See ${entry.location} in ${entry.file}.`);
    return finding('trial-not-checked', { provider, result: withDetails(summary), fix });
  }

  const [failure] = verdicts.flatMap(({ failures = [] }) => failures);
  if (!failure)
    return ok(`${provider}: ${withDetails(summary || 'it has nothing to check in those files')}`);
  const isNew = failure.age === 'new';
  const lead = isNew ? 'It says of a harmless edit' : 'Failing already';
  return note('trial-failing', {
    ...entry,
    provider,
    effect: isNew ? 'The agent would be told so too' : 'The agent is not blamed for that',
    result: withDetails(`${summary}. ${lead}: ${failure.name}`),
  });
}

/** Sends the entries a harmless edit in a copy. The time of `ms` starts once the copy is made. */
async function sendEdit(project: Project, entries: Prepared[], ms: number): Promise<Diagnosis[]> {
  if (entries.length === 0) return [];
  try {
    return await withCopyOfTree(await baseOf(project.dir), async (copy) => {
      const dir = copy.pathOf(project.dir);
      const { base, edits } = await editSamples(copy.root, dir);
      const setup = { project, dir, base, edits, deadline: Date.now() + ms };
      // Each goes through its turn by itself, so that a slow one holds up no other.
      const replayed = (await Promise.all(entries.map((each) => replay([each], setup)))).flat();
      if (replayed.length === 0) return [];
      const files = edits.map(({ file }) => relativePath(dir, file)).join(', ');
      return [
        ok(`In a copy of the tree, as if an agent had edited ${files}.`),
        ...replayed.map((each) => diagnose(each, setup, copy, ms)),
      ];
    });
  } catch (error) {
    const fix = 'It needs a git repository with a file in it, and room for a copy in TMPDIR.';
    return [note('trial-skipped', { what: `No trial run: ${messageOf(error)}`, fix })];
  }
}

export async function trial(
  project: Project,
  prepared: readonly Prepared[],
  inspected: readonly Inspected[],
  ms: number,
): Promise<Diagnosis[]> {
  const checks = inspected.filter(({ entry }) => checksEdits(entry));
  const seeded = checks.map(async (check) => {
    const findings = check.commands[0] ? await tryCommands(project, check, 'seed', ms) : [];
    return findings.map((each) => diagnosisOf(check.entry, each));
  });
  // An entry that can't work at all is not tried. The list of providers says why.
  const others = checks.filter(
    ({ commands, lacks }) => commands.length === 0 && lacks.every(({ works }) => works),
  );
  const entries = prepared.filter(({ entry }) =>
    others.some((each) => areAlike(each.entry, entry)),
  );
  return (await Promise.all([...seeded, sendEdit(project, entries, ms)])).flat();
}
