// Sends each feedback entry a made-up edit, in a copy of the tree, to see that it can give a verdict.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Copy } from '@prebrief/kit/edits';
import { openRepository } from '@prebrief/kit/git';
import { portable } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import { type Diagnosis, finding, messageOf, note, ok, oneLine, type Prepared } from '@prebrief/runtime';
import { judge } from '../check/judge.js';
import { type Replay, replay } from '../check/replay.js';
import { givesFeedback } from '../check/run.js';
import { withCopyOfTree } from '../check/tree.js';
import type { Project } from '../settings/project.js';
import { nameOf } from './providers.js';
import { editSamples } from './samples.js';

const MOST_COMMANDS = 6;

/** What `runCommand` of the kit wrote down, without git's bookkeeping and the questions for a version. */
function commandsIn(log: string, { dir }: Replay, copy: Copy): string[] {
  const lines = readFileSync(log, 'utf8').split('\n').filter(Boolean);
  const commands = lines.flatMap((line) => {
    const { file, args, cwd }: { file: string; args: string[]; cwd: string } = JSON.parse(line);
    if (file === 'git' || args.includes('--version')) return [];
    const [flag, script] = args;
    const words = file === process.execPath ? ['node', ...args] : [file, ...args];
    const text = flag === '-c' && /sh$/.test(file) && script ? script : words.map(shellWord).join(' ');
    const folder = portable(dir, cwd);
    const shown = copy.inTree(text).replaceAll(`${copy.inTree(cwd)}/`, '');
    return folder.startsWith('..') ? [] : oneLine(`$ ${folder && `cd ${shellWord(folder)} && `}${shown}`, 240);
  });
  const distinct = [...new Set(commands)];
  const more = distinct.length - MOST_COMMANDS;
  return [...distinct.slice(0, MOST_COMMANDS), ...(more > 0 ? [`and ${more} more`] : [])];
}

async function tryEntry(prepared: Prepared, setup: Replay, copy: Copy, log: string): Promise<Diagnosis[]> {
  writeFileSync(log, '');
  const started = Date.now();
  const [replayed] = await replay([prepared], { ...setup, env: { PREBRIEF_COMMAND_LOG: log } });
  if (!replayed?.briefings.length) return [];
  const { entry } = prepared;
  const provider = `${nameOf(entry)} on ${entry.event}`;
  const took = `${((Date.now() - started) / 1000).toFixed(1)} s`;
  const told = (result: string): string =>
    [`${oneLine(copy.inTree(result), 600).replace(/\.$/, '')} (${took}).`, ...commandsIn(log, setup, copy)].join(
      '\n    ',
    );
  const files = setup.edits.map(({ file }) => file);
  const verdicts = judge(replayed, files);
  const summary = verdicts.map((each) => each.summary).join('; ');
  const gaps = verdicts.filter(({ outcome }) => outcome === 'not-checked');
  // A provider stops a little early, to say that it did.
  if (gaps.length > 0 && Date.now() > (setup.deadline ?? 0) - 2000) {
    const fix = `To give it longer: ${setup.project.cli} doctor --trial-seconds 300`;
    return [note('trial-skipped', { what: `${provider}: ${told('the trial ran out of time')}`, fix })];
  }
  const [gap] = gaps;
  if (gap) {
    const fix = copy.inTree(gap.fix ?? `See ${entry.location} in ${entry.file}.`);
    const others = verdicts.filter((each) => each !== gap).map((each) => `; ${each.summary}`);
    return [finding('trial-not-checked', { provider, result: told(gap.summary + others.join('')), fix })];
  }
  const [failure] = verdicts.flatMap(({ failures = [] }) => failures);
  if (failure)
    return [
      note('trial-failing', { ...entry, provider, result: told(`${summary}. Failing already: ${failure.name}`) }),
    ];
  return [ok(`${provider}: ${told(summary || 'it has nothing to check in those files')}`)];
}

/** Ends within `ms`, once the copy is made. */
export async function trial(project: Project, prepared: readonly Prepared[], ms: number): Promise<Diagnosis[]> {
  const entries = prepared.filter(({ entry, fault }) => !fault && givesFeedback(entry) && !entry.adopted);
  if (entries.length === 0) return [];
  const skipped = (why: string, fix: string): Diagnosis[] => [
    note('trial-skipped', { what: `No trial run: ${why}.`, fix }),
  ];
  const repository = await openRepository({ cwd: project.dir, env: process.env });
  const head = await repository?.read('rev-parse', '--revs-only', 'HEAD');
  if (!head) return skipped('it needs a git repository with a commit', 'Commit the project, and run this again.');
  const logs = mkdtempSync(join(tmpdir(), 'prebrief-trial-'));
  try {
    return await withCopyOfTree(project.dir, head.trim(), async (copy) => {
      const dir = copy.pathOf(project.dir);
      const { base, edits } = await editSamples(copy.root, dir);
      if (edits.length === 0) return skipped('the project has no file to edit', 'Run this again when it has one.');
      const setup = { project, settings: project.onDisk(), dir, base, edits, deadline: Date.now() + ms };
      const results = await Promise.all(
        entries.map((each, index) => tryEntry(each, setup, copy, join(logs, `${index}`))),
      );
      const files = edits.map(({ file }) => portable(dir, file)).join(', ');
      return results.flat().length > 0
        ? [ok(`In a copy of the tree, as if an agent had edited ${files}.`), ...results.flat()]
        : [];
    });
  } catch (error) {
    return skipped(`the tree could not be copied (${messageOf(error)})`, 'Set TMPDIR to a folder with room for it.');
  } finally {
    rmSync(logs, { recursive: true, force: true });
  }
}
