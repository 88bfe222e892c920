import { HOOK_EVENTS, type HookEventName, type ProviderResult } from '@prebrief/core';
import { readAttachments, readBlocks, readQuestion } from './content.js';
import { decide, salvageDeny } from './decision.js';
import { splitOutput } from './documents.js';
import { Flaws, missing, oneLine } from './flaws.js';
import { hostOutputOf, readOutput } from './output.js';
import type { ScriptRun } from './run.js';
import { appliesTo, type Output, takesText } from './schema.js';
import { isForPrebrief, unrepaired } from './unrepaired.js';

export interface Interpreted {
  result: ProviderResult;
  increments: [key: string, by: number][];
}

/** What a script's output and exit code mean on this event. */
export function interpret(
  run: ScriptRun,
  event: HookEventName,
  flaws: Flaws,
  repair = true,
): Interpreted {
  const stdout = run.stdout.trim();
  const isRepaired = repair || isForPrebrief(stdout);
  const found = (isRepaired ? splitOutput : unrepaired)(stdout, event, flaws);
  // What the host would accept without a word draws no warning from us either.
  const readings = found.documents.map((document) =>
    readOutput(document, event, isRepaired ? flaws : new Flaws()),
  );
  const outputs = readings.map(({ fields }) => fields);
  const fields = merged(outputs);
  const blocks = outputs.flatMap((each) => readBlocks(each.additionalContext, run.script, flaws));
  const attachments = outputs.flatMap((each) =>
    readAttachments(each.feedback_content ?? [], 'feedback_content', flaws),
  );
  const [question] = fields.userInteraction ? readQuestion(fields.userInteraction, flaws) : [];
  const stated = [
    ...readings.flatMap(({ rulings }) => rulings),
    ...salvageDeny(flaws.unread.join('\n')),
  ];
  const { decision, reason } = decide(stated, run, found, fields, event, flaws) ?? {};

  // What an unfinished script printed may be half of what it meant, so only a deny counts.
  if (run.exitCode === undefined) {
    return { result: decision === 'deny' ? { decision, reason } : {}, increments: [] };
  }

  const text = found.broken || run.exitCode !== 0 ? '' : found.text;
  const notes: string[] = [];
  if (takesText(event)) blocks.unshift(...readBlocks(text, run.script, flaws));
  else if (text && appliesTo(event, 'worktreePath')) fields.worktreePath ??= text;
  else if (text) notes.push(`Plain text reaches nobody on ${event}: ${oneLine(text)}`);

  const saysNothing = blocks.length + attachments.length === 0 && !reason && !flaws.failed;
  if (decision === 'continue_with_feedback' && saysNothing)
    flaws.warn(missing('additionalContext'));
  // On an event that can't be blocked, exit code 2 shows stderr to the user.
  const stderr = run.exitCode === 2 && !HOOK_EVENTS[event].deny && run.stderr.trim();
  const result: ProviderResult = {
    blocks,
    attachments,
    decision: decision === 'defer' ? undefined : decision,
    reason,
    userMessage: stderr ? [fields.systemMessage, stderr].join('\n').trim() : fields.systemMessage,
    userInteraction: question,
    updatedInput: fields.updatedInput,
    stateUpdate: flaws.failed ? undefined : fields.update_session_state,
    hostOutput: hostOutputOf(fields, event, decision === 'defer', readings.at(-1)?.dialogAnswer),
    notes: notes.length > 0 ? notes : undefined,
  };
  const increments = outputs.flatMap((each) => Object.entries(each.increment_session_state ?? {}));
  return { result, increments: flaws.failed ? [] : increments };
}

/** A later document wins, except that none takes back a halt or drops another's state. */
function merged(outputs: readonly Output[]): Output {
  const all: Output = Object.assign({}, ...outputs);
  if (outputs.some((each) => each.continue === false)) all.continue = false;
  const state = outputs.flatMap((each) => Object.entries(each.update_session_state ?? {}));
  all.update_session_state &&= Object.fromEntries(state);
  return all;
}
