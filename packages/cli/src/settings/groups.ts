import type { JsonObject } from '@prebrief/core';
import { canonical, type Entry, oneLine, SAFE, type Scope } from '@prebrief/runtime';
import { fieldsOf, textOf } from './fields.js';
import { withoutSecrets } from './secrets.js';

/** Entries that differ only in their event. A person thinks of them as one. */
export interface Group {
  provider: string;
  scope: Scope;
  file: string;
  enabled: boolean;
  adopted: boolean;
  fields: JsonObject;
  entries: Entry[];
}

/** A rule of the preset that is on and unchanged. Lists for people count these and name none. */
export const isPresetRule = ({ file, enabled }: Entry): boolean =>
  file === SAFE && enabled !== false;

export function groupsOf(entries: readonly Entry[]): Group[] {
  const groups = new Map<string, Group>();
  for (const entry of entries) {
    const { provider, scope, file, adopted } = entry;
    const about = {
      provider,
      scope,
      file,
      adopted,
      enabled: entry.enabled !== false,
      fields: fieldsOf(entry),
    };
    const group = groups.get(canonical(about)) ?? { ...about, entries: [] };
    group.entries.push(entry);
    groups.set(canonical(about), group);
  }
  return [...groups.values()];
}

export const eventsText = ({ entries }: Group): string =>
  entries.map(({ event }) => event).join(', ');

export function fieldsText({ fields, enabled, entries }: Group): string {
  // The id is enough to know an entry that is off, or that somebody else wrote.
  if (fields.id && (!enabled || entries[0]?.shared)) return oneLine(`id=${fields.id}`, 60);
  const pairs = Object.entries(withoutSecrets(fields));
  return oneLine(pairs.map(([key, value]) => `${key}=${textOf(value)}`).join(' '), 60);
}

/** Names the shared file that a group comes from, and the files whose entry it overrides. */
export function originText({ file, entries: [entry] }: Group): string {
  const parts = entry?.shared ? [`from ${file}`] : [];
  if (entry?.overrides?.length) parts.push(`overrides ${entry.overrides.join(', ')}`);
  return oneLine(parts.join(', '), 200);
}

/** Such as `file path=NOTES.md on SessionStart (project, off)`. */
export function describeGroup(group: Group): string {
  const remarks: string[] = [group.scope];
  if (group.entries[0]?.shared) remarks.push(originText(group));
  if (!group.enabled) remarks.push('off');
  const subject = `${oneLine(group.provider, 80)} ${fieldsText(group)}`.trim();
  return `${subject} on ${eventsText(group)} (${remarks.join(', ')})`.trim();
}

/**
 * What an edit came to, taken from the merged settings, so that an effect on other entries shows
 * too.
 */
export function effectOf(
  before: readonly Entry[],
  after: readonly Entry[],
): { removed: Entry[]; added: Entry[] } {
  const identity = ({ key, scope, enabled }: Entry): string =>
    `${scope} ${enabled !== false} ${key}`;
  const missing = (entries: readonly Entry[], from: readonly Entry[]): Entry[] => {
    const present = new Set(from.map(identity));
    return entries.filter((entry) => !present.has(identity(entry)));
  };
  return { removed: missing(before, after), added: missing(after, before) };
}

/** An entry as `--json` prints it. */
export function entryJson(entry: Entry): JsonObject {
  const { provider, event, scope, file, enabled = true, adopted, shared, overrides } = entry;
  const options = withoutSecrets(fieldsOf(entry));
  return { provider, event, scope, file, via: shared?.via, overrides, enabled, adopted, options };
}
