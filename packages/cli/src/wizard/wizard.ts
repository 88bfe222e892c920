// The managing flow in a terminal, where it can also preview an entry before it is saved.

import { resolve } from 'node:path';
import * as clack from '@clack/prompts';
import type { UserInteraction } from '@prebrief/core';
import type { Entry, Sample } from '@prebrief/runtime';
import { Project } from '../settings/project.js';
import { sectionsOf } from '../terminal/inventory.js';
import { bold, clearSpinner, indent, redacted, withoutSpinner } from '../terminal/output.js';
import { describeReport, noteIn } from '../terminal/report.js';
import { manageProviders } from './flow.js';
import { agrees, Cancelled, Interrupted, type Prompter } from './prompter.js';

const CTRL_C = '\x03';

/** Escape goes back and Ctrl-C leaves, though clack reports both alike. */
async function answer<T>(ask: () => Promise<T | symbol>): Promise<T> {
  let lastKey: string | undefined;
  const listen = (key: string | undefined): void => {
    lastKey = key;
  };
  process.stdin.prependListener('keypress', listen);
  const value = await withoutSpinner(ask).finally(() => process.stdin.off('keypress', listen));
  if (typeof value !== 'symbol') return value;
  throw lastKey === CTRL_C ? new Interrupted() : new Cancelled();
}

/**
 * Breaks long lines at spaces, so that they stay clear of clack's bar. A table's row goes on under
 * its second column.
 */
function fit(text: string): string {
  const width = Math.max(40, process.stdout.columns - 4);
  return redacted(text).replace(/.+/g, (line) => {
    const hang = Math.min(/^ *(\S+ {2,})?/.exec(line)?.[0].length ?? 0, width >> 1);
    const piece = new RegExp(`(.{1,${width - hang}}|\\S+)( +|$)`, 'g');
    const pieces = line.slice(hang).match(piece) ?? [];
    return line.slice(0, hang) + pieces.map((each) => each.trimEnd()).join('\n'.padEnd(hang + 1));
  });
}

function log(kind: 'message' | 'warn' | 'success', text: string): void {
  clearSpinner();
  clack.log[kind](fit(text));
}

const prompter: Prompter = {
  async pick(message, choices) {
    const options = choices.map(({ label, hint }, value) => ({ value, label, hint }));
    const chosen = choices[await answer<number>(() => clack.select({ message, options }))];
    if (!chosen) throw new Cancelled();
    return chosen.value;
  },
  async pickSome(message, all, usual) {
    const options = all.map((value) => ({ value, label: value }));
    const chosen = await answer<string[]>(() =>
      clack.multiselect<string>({ message, options, initialValues: [...usual] }),
    );
    return all.filter((value) => chosen.includes(value));
  },
  async type(message, initialValue, ifEmpty) {
    const placeholder = `${ifEmpty} (Enter)`;
    const typed = await answer<string>(() => clack.text({ message, initialValue, placeholder }));
    return typed?.trim() ?? '';
  },
  tell: (title, ...lines) => log('message', `${bold(title)}\n${indent(...lines)}`),
  warn: (text) => log('warn', text),
  saved: (text) => log('success', text),
};

const SKIP = 'Skip the preview';
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'] as const;
const MOST_CHARACTERS = 800;

/** Runs entries that are not saved yet on one of their events, and shows the result. */
async function previewDraft(project: Project, entries: readonly Entry[]): Promise<void> {
  const name = EVENTS.find((each) => entries.some(({ event }) => event === each));
  if (!name) return;
  const prepared = await project.prepare(entries.filter(({ event }) => event === name));
  const traits = prepared.flatMap(({ provider }) => provider?.traits ?? []);
  if (traits.some(({ sideEffects }) => sideEffects)) {
    if (!(await agrees(prompter, 'A preview really runs it. Run it now?', 'Run it', SKIP))) return;
  }

  const { host, dir: cwd } = project;
  const sample: Sample = { cwd };
  if (name !== 'SessionStart') {
    const isEdit = traits.some(({ toolKinds }) => toolKinds?.includes('write'));
    const call = isEdit ? 'a file that the agent might edit' : 'a shell command, which is not run';
    const question = `For a preview, give ${name === 'UserPromptSubmit' ? 'a prompt' : call}`;
    const typed = await prompter.type(question, '', SKIP);
    if (!typed) return;
    // The event takes whichever of these it has a use for.
    sample.prompt = typed;
    sample.command = typed;
    if (isEdit) sample.edits = [{ file: resolve(typed), removed: '', added: '' }];
  }

  const settings = project.onDisk();
  const env = project.hookEnv(settings);
  const { event } = host.decode(host.sample(name, sample)[0] ?? {}, env, cwd) ?? {};
  if (!event) return;
  const questions: UserInteraction[] = [];
  const trigger = { event: { ...event, attended: true }, cwd, env, ask: noteIn(questions) };
  const briefing = await project.session(settings).handle(trigger, prepared);
  const report = describeReport({ ...briefing, event: name, questions }, MOST_CHARACTERS);
  prompter.tell(`Preview of ${name}`, report);
}

/** Bare `prebrief`, in a terminal. */
export async function wizard(): Promise<void> {
  const { dir, cli, host } = new Project();
  let isFirst = true;
  clearSpinner();
  clack.intro(`${bold('Prebrief')} in ${dir}`);
  await manageProviders({
    prompter,
    projectDir: dir,
    overview(inventory) {
      for (const [title, lines] of sectionsOf(inventory, isFirst)) prompter.tell(title, ...lines);
      isFirst = false;
    },
    preview: previewDraft,
  });
  clearSpinner();
  clack.outro(`Check the setup with "${cli} doctor", or start ${host.title}.`);
}
