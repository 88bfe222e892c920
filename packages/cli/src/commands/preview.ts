import { resolve } from 'node:path';
import { findProject, type Sample, samplePayloads } from '@prebrief/claude-code';
import type { EventName, UserInteraction } from '@prebrief/core';
import { nearest } from '@prebrief/kit/text';
import { EVENT_NAMES, listChoices, strictest } from '@prebrief/runtime';
import { openConversation } from '../session/conversation.js';
import { EventLog, type EventRecord, type Report } from '../session/event-log.js';
import { describeReport } from './report.js';
import { bold, indent, say, withProgress } from './terminal.js';

export interface Preview extends Report {
  event: EventName;
  questions: UserInteraction[];
}

/** Accepts `SessionStart`, `onSessionStart`, `session-start` and the like. */
export function eventNamed(typed: string): EventName {
  const folded = typed.toLowerCase().replace(/[-_]/g, '').replace(/^on/, '');
  const event = EVENT_NAMES.find((name) => name.toLowerCase() === folded);
  if (event) return event;
  const meant = nearest(folded, EVENT_NAMES);
  throw new Error(
    `"${typed}" is not an event. ${meant ? `Did you mean ${meant}? ` : ''}The events are ${EVENT_NAMES.join(', ')}.`,
  );
}

/** Runs a made-up event through the real pipeline, in a session of its own. A question is noted and passed over. */
export async function previewEvent(projectDir: string, event: EventName, sample: Sample): Promise<Preview> {
  const log = new EventLog();
  const questions: UserInteraction[] = [];
  const conversation = openConversation({
    projectDir,
    sessionId: `preview-${process.pid}`,
    observe: (...parts) => log.add(...parts),
  });
  const ask = async (question: UserInteraction) => {
    questions.push(question);
    return { label: '', action: 'CONTINUE' } as const;
  };
  try {
    for (const payload of samplePayloads(event, sample)) {
      await conversation.handle(payload, { door: 'command', env: process.env, attended: true, ask });
    }
  } finally {
    await conversation.close();
  }
  return { ...combine(log.after(0)), event, questions };
}

/** A finished tool call, or a subagent's start, reaches the pipeline as two events. */
function combine(records: readonly EventRecord[]): Report {
  const join = (key: 'user' | 'model'): string => records.flatMap((record) => record[key] || []).join('\n');
  return {
    user: join('user'),
    model: join('model'),
    ...strictest(records),
    runs: records.flatMap(({ runs }) => runs),
    omissions: records.flatMap(({ omissions }) => omissions),
  };
}

export async function preview(typed: string, options: Omit<Sample, 'cwd'> & { json?: boolean }): Promise<void> {
  const cwd = process.cwd();
  const sample = { ...options, cwd, file: options.file && resolve(options.file) };
  const result = await withProgress(
    'Running providers',
    previewEvent(findProject(cwd, process.env), eventNamed(typed), sample),
  );
  const { event, user, model, decision, reason, questions, runs, omissions } = result;
  if (options.json)
    return say(JSON.stringify({ event, user, model, decision, reason, questions, runs, omissions }, null, 2));
  for (const question of questions)
    say(bold('The user is asked'), indent(`${question.prompt}\n${listChoices(question)}`), '');
  say(describeReport(result));
}
