// Describes what one event came to, for `preview`, `log` and the wizard.
import { HOOK_EVENTS, type HookEventName, type UserInteraction } from '@prebrief/core';
import { joinLines, listChoices, plain } from '@prebrief/runtime';
import type { EventRecord, Report } from '../daemon/event-log.js';
import { bold, dim, indent, section, table } from './output.js';

export interface EventReport extends Report {
  event: HookEventName;
  /** What the user would have been asked. Default: nothing. */
  questions?: UserInteraction[];
}

/** Answers a pipeline's questions in a preview: each is added to `questions` and passed over. */
export const noteIn = (questions: UserInteraction[]) => async (question: UserInteraction) => {
  questions.push(question);
  return { label: '', action: 'CONTINUE' } as const;
};

/**
 * The model also gets a denial's reason, if its tool call was refused or it is sent back to work.
 * It never hears why a prompt was refused.
 */
function modelText({ event, decision, reason, model }: EventReport): string {
  const isRefused = decision === 'deny' && /tool|feedback/.test(HOOK_EVENTS[event].deny ?? '');
  return joinLines(isRefused ? reason : '', model);
}

/** A run that went well is named for what it did. */
function outcomeOf({ outcome, decision, pushed }: Report['runs'][number]): string {
  if (outcome !== 'ok') return outcome;
  return decision ?? (pushed ? 'pushed' : 'ok');
}

/**
 * What each audience got, what was left out, and each provider's outcome, time and size. The
 * model's text is cut after `mostShown` characters.
 */
export function describeReport(report: EventReport, mostShown?: number): string {
  const { user, decision, reason, runs, omissions, questions = [] } = report;
  const model = modelText(report);
  const orNothing = (text: string): string[] => [text || dim('(nothing)')];
  const [header = '', ...rows] = table([
    ['Provider', 'Outcome', 'Time', 'Size', 'From'],
    ...runs.map((run) => [
      run.name ?? run.provider,
      outcomeOf(run),
      `${Math.round(run.ms)} ms`,
      `${run.size} chars`,
      run.location,
    ]),
  ]);
  const providers = runs.map(({ notes }, index) => joinLines(rows[index], dim(indent(...notes))));
  const cuts = omissions.map(
    ({ label, source, why, reference }) =>
      `${label} (${source}): ${why}${reference ? `; whole at ${reference}` : ''}`,
  );
  const asked = questions.map((question) => plain(`${question.prompt}\n${listChoices(question)}`));
  if (decision === 'ask' && reason) asked.push(plain(reason));
  const isShown = !reason || decision === 'ask' || model.includes(reason);
  const ruling = isShown ? decision : `${decision}: ${reason}`;
  return [
    ...section('The user is asked', asked),
    ...section('The user sees', orNothing(plain(user))),
    ...section(
      model ? `The model gets (${model.length} characters)` : 'The model gets',
      orNothing(plain(model, mostShown)),
    ),
    ...section('Decision', decision === 'continue' ? [] : [plain(ruling)]),
    ...section('Cut or skipped', cuts),
    runs.length > 0 ? bold(header) : 'No entry listens to this event, or no matcher fits it.',
    ...providers,
  ].join('\n');
}

/** Such as `PreToolUse Bash at 14:03:22`. */
export function recordHeading({ time, event, tools, agent, between }: EventRecord): string {
  const clock = new Date(time).toTimeString().slice(0, 8);
  const words = [
    between && 'News after',
    event,
    tools?.join(', '),
    agent && `in subagent ${agent}`,
  ];
  return plain(`${words.filter(Boolean).join(' ')} at ${clock}`);
}

const isQuiet = ({ user, model, decision, runs, omissions }: Report): boolean =>
  !user &&
  !model &&
  decision === 'continue' &&
  runs.every(
    ({ outcome, pushed, notes }) => ['ok', 'empty'].includes(outcome) && !pushed && !notes.length,
  ) &&
  omissions.every(({ why }) => why === 'unchanged');

/** One event of a live session. One that came to nothing takes one line. */
export function describeRecord(record: EventRecord): string {
  const heading = recordHeading(record);
  if (!isQuiet(record)) return `${bold(heading)}\n${indent(describeReport(record))}`;
  const times = record.runs.map(
    ({ provider, name = provider, ms }) => `${name} ${Math.round(ms)} ms`,
  );
  const outcomes = [
    times.length > 0 ? `nothing to tell (${times.join(', ')})` : 'no entry listens',
    ...record.omissions.map(({ label, source }) => `${label} (${source}): unchanged`),
  ];
  return dim(plain(`${heading}: ${outcomes.join('; ')}`));
}
