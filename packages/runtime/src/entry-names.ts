import { canonical } from './json.js';
import type { Entry } from './settings/schema.js';
import { oneLine } from './text.js';

type Unnamed = Omit<Entry, 'name'>;

/** Options whose values may be credentials, and so never become part of a name. */
const SENSITIVE_OPTION = /token|secret|passw|key$|^env$|header/i;
const LONGEST_TRAIT = 32;

/** A person thinks of entries that differ only in their event as one, so those share a name. */
const identityOf = ({ provider, matcher, options }: Unnamed): string =>
  canonical([provider, matcher, options]);

/**
 * What an entry's settings say, a few words for each key, in the order in which they are written.
 */
function traitsOf({ options, matcher }: Unnamed): string[] {
  return Object.entries({ ...options, matcher }).flatMap(([key, value]) => {
    if (value === undefined || SENSITIVE_OPTION.test(key)) return [];
    const items = [value].flat();
    const isText = items.every((item) => typeof item === 'string');
    return oneLine(isText ? items.join(', ') : key, LONGEST_TRAIT) || [];
  });
}

/**
 * Gives each entry the name that people see: its `id`, or else its provider's name. Where several
 * entries have the same provider, the first option that tells one from the others is added, as in
 * `guardrail git push`. Where no option does, a number is.
 */
export function withNames(entries: readonly Unnamed[]): Entry[] {
  const distinct = new Map(
    entries.filter(({ id }) => id === undefined).map((entry) => [identityOf(entry), entry]),
  );
  const described = [...distinct].map(([identity, entry]) => ({
    identity,
    provider: entry.provider,
    traits: traitsOf(entry),
  }));
  const nameOf = (entry: Unnamed): string => {
    const identity = identityOf(entry);
    const alike = described.filter(({ provider }) => provider === entry.provider);
    const others = alike.filter((each) => each.identity !== identity);
    const traits = traitsOf(entry);
    const isBare = canonical(entry.options) === '{}' && entry.matcher === undefined;
    // The stand-in for the guards of a missing or broken file has no provider.
    const stem = entry.provider || 'unknown guards';
    if (others.length === 0 || isBare) return stem;
    const own = traits.find((trait) => others.every((other) => !other.traits.includes(trait)));
    const number = alike.findIndex((each) => each.identity === identity) + 1;
    return `${stem} ${own ?? `#${number}`}`;
  };
  return entries.map((entry) => ({ ...entry, name: entry.id ?? nameOf(entry) }));
}
