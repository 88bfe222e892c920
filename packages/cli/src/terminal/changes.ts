import type { HookEventName } from '@prebrief/core';
import type { Entry, Scope } from '@prebrief/runtime';
import { eventNamed } from '../settings/event-names.js';
import { effectOf, entryJson } from '../settings/groups.js';
import type { Project } from '../settings/project.js';
import type { Consent } from './consent.js';
import { effectLines, fileLines } from './effects.js';
import { indent, say, sayJson } from './output.js';

/** The flags that `add` and `remove` share. */
export interface ChangeOptions extends Consent {
  on?: string[];
  scope?: Scope;
  json?: boolean;
}

export const eventsIn = ({ on }: ChangeOptions): HookEventName[] | undefined =>
  on?.flatMap((word) => word.split(',')).map((word) => eventNamed(word.trim()));

/** Saves the draft, unless this is a dry run, and says what it came to. */
export function conclude(
  project: Project,
  before: readonly Entry[],
  notes: readonly string[],
  { json, dryRun }: ChangeOptions,
): void {
  const files = project.draft.changes.map(({ label }) => label);
  if (!dryRun) project.draft.save();
  if (json) {
    const { added, removed } = effectOf(before, project.entries());
    sayJson({
      added: added.map(entryJson),
      removed: removed.map(entryJson),
      files,
      written: !dryRun && files.length > 0,
      notes,
    });
    return;
  }
  if (files.length === 0) say('Your settings already say that. Nothing changed.');
  else say(...effectLines(project, before), indent(fileLines(project).join('\n')));
  if (notes.length > 0) say('', ...notes);
  if (dryRun) say('Nothing was written.');
}
