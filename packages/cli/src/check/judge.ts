import type { Failure, Verdict } from '@prebrief/core';
import { type Briefing, oneLine } from '@prebrief/runtime';
import type { Replayed } from './replay.js';

export const notChecked = (summary: string, fix?: string): Verdict => ({
  outcome: 'not-checked',
  summary,
  fix,
  files: [],
});

const hasRun = ({ runs }: Briefing): boolean =>
  runs.every(({ outcome }) => outcome === 'ok' || outcome === 'empty');

/** An objection as failures: its blocks, or else its reason. */
function failuresIn({ blocks, reason, decision }: Briefing): Failure[] {
  const named = blocks
    .filter(
      ({ source, type, display, aside }) =>
        source !== 'prebrief' && type !== 'feedback_reminder' && display !== 'user' && !aside,
    )
    .map(({ summary, label, content, type }) => {
      const message = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
      return { name: summary ?? (type === 'feedback' ? message : label), message };
    });
  const denied = decision === 'deny' && reason ? [{ name: reason, message: reason }] : [];
  return [...denied, ...named].map(({ name, message }) => {
    const line = oneLine(name.trim().split('\n')[0] ?? '', 200);
    return { name: line, age: 'new', message: message.trim() === line ? undefined : message };
  });
}

/**
 * What an entry's answers come to. Its own verdicts decide; without any, an objection means that
 * something broke.
 */
export function judge(
  { prepared: { entry, provider }, briefings }: Replayed,
  files: readonly string[],
): Verdict[] {
  const given = briefings.findLast(({ verdicts }) => verdicts.length > 0);
  if (given && given === briefings.at(-1)) return given.verdicts;

  const unchecked = briefings
    .filter((briefing) => !hasRun(briefing))
    .flatMap(({ runs }) => runs.filter(({ outcome }) => outcome !== 'paused'))
    .map(({ notes }) =>
      notChecked(notes[0] ?? `${entry.name} failed.`, `See ${entry.location} in ${entry.file}.`),
    );
  if (given) return [...given.verdicts, ...unchecked];

  // A guard that failed denies too, which says nothing of the changes.
  const objections = briefings.filter(
    (each) =>
      each.decision === 'continue_with_feedback' ||
      (each.decision === 'deny' && (hasRun(each) || entry.onFailure !== 'block')),
  );
  if (objections.length > 0) {
    const failures = objections.flatMap(failuresIn);
    return [{ outcome: 'failed', summary: `${entry.name} objects`, files, failures }, ...unchecked];
  }
  // If a provider that tracks edits gives no verdict, none of the files was one that it checks.
  if (unchecked.length > 0 || provider?.traits.tracksEdits) return unchecked;
  return [{ outcome: 'passed', summary: `${entry.name} has no objection`, files }];
}

/** Something new that broke outweighs something that could not be checked. */
export function outcomeOf(verdicts: readonly Verdict[]): Verdict['outcome'] {
  const has = ({ failures = [] }: Verdict, age: Failure['age']): boolean =>
    failures.some((each) => each.age === age);
  const isBroken = (verdict: Verdict): boolean =>
    has(verdict, 'new') || (verdict.outcome === 'failed' && !has(verdict, 'unknown'));
  const isUnsure = (verdict: Verdict): boolean =>
    verdict.outcome === 'not-checked' || has(verdict, 'unknown');
  if (verdicts.some(isBroken)) return 'failed';
  return verdicts.some(isUnsure) ? 'not-checked' : 'passed';
}
