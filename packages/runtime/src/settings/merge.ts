import type { JsonObject } from '@prebrief/core';
import { canonical, pathText } from '../json.js';
import type { KnownProblem } from '../problems/problem.js';
import { type Declaration, MAX_NESTING, readDeclarations, type SettingsFile, wrongValue } from './declarations.js';
import { hostProblems, inHost, type Reader, withOwnSwitches } from './hosts.js';
import { DEFAULT_BUDGET, ENTRY_KEYS, type Entry, entrySchema } from './schema.js';

export interface Settings {
  /** In settings order, those that are turned off too. */
  entries: Entry[];
  budget: number;
  problems: KnownProblem[];
}

const without = (fields: JsonObject, omit: (key: string) => boolean): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => !omit(key)));

const identity = ({ event, fields }: Declaration): string =>
  canonical([event, without(fields, (key) => key === 'enabled' || (key.startsWith('$') && key !== '$hosts'))]);

/** `{"provider": "x", "enabled": false}` and nothing more speaks for all of `x`'s entries on that event. */
const isSwitch = ({ fields }: Declaration): boolean =>
  fields.enabled === false && Object.keys(fields).every((key) => /^(provider|enabled|\$(?!hosts$).*)$/.test(key));

const mayChange = (later: Declaration, earlier: Declaration): boolean =>
  !(later.scope === 'project' && earlier.scope === 'user');

/** Merges the files, given in the order user, project, local. */
export function mergeSettings(files: readonly SettingsFile[], reader?: Reader): Settings {
  const read = files.map(readDeclarations);
  const problems = read.flatMap((each) => [
    ...each.problems,
    ...(reader ? hostProblems(each.declarations, reader) : []),
  ]);
  const mergeOf = (some: typeof read): Declaration[] => {
    const all = some.flatMap((each) => each.declarations);
    return applySwitches(collapse(reader ? inHost(override(withOwnSwitches(all, reader)), reader) : override(all)));
  };
  const fixed = collapse(read.flatMap((each, index) => (files[index]?.isFixed ? mergeOf([each]) : [])));
  const taken = new Set(fixed.filter(({ fields }) => fields.enabled !== false).map(identity));
  const open = mergeOf(read.filter((_, index) => !files[index]?.isFixed));
  const merged = [...open.filter((each) => !taken.has(identity(each))), ...fixed];
  const entries = merged.flatMap((declaration) => {
    const entry = toEntry(declaration);
    if (entry.provider === '' && entry.onFailure !== 'block') {
      const message = 'needs a "provider": a name such as "myProvider", or a path.';
      problems.push(wrongValue(entry.file, entry.location, message));
      return [];
    }
    return entry;
  });
  return { entries, problems, budget: read.findLast((each) => each.budget !== undefined)?.budget ?? DEFAULT_BUDGET };
}

/** Folds each declaration into the earlier one with the same key, where `fold` gives a result. */
function foldBy(
  declarations: readonly Declaration[],
  keyOf: (declaration: Declaration) => string | undefined,
  fold: (earlier: Declaration, later: Declaration) => Declaration | undefined,
): Declaration[] {
  const result: Declaration[] = [];
  const positions = new Map<string | undefined, number[]>();
  for (const later of declarations) {
    const key = keyOf(later);
    const same = key === undefined ? [] : (positions.get(key) ?? []);
    let folded = false;
    for (const position of same) {
      const earlier = result[position];
      const both = earlier && fold(earlier, later);
      if (both) [result[position], folded] = [both, true];
    }
    if (!folded) positions.set(key, [...same, result.push(later) - 1]);
  }
  return result;
}

const override = (declarations: readonly Declaration[]): Declaration[] =>
  foldBy(
    declarations,
    ({ event, fields }) => (typeof fields.id === 'string' ? `${event} ${fields.id}` : undefined),
    (earlier, later) =>
      mayChange(later, earlier) ? { ...later, fields: { ...earlier.fields, ...later.fields } } : undefined,
  );

const collapse = (declarations: readonly Declaration[]): Declaration[] =>
  foldBy(
    declarations,
    (declaration) => (isSwitch(declaration) ? undefined : identity(declaration)),
    (earlier, later) => {
      const { enabled } = later.fields;
      if (enabled === undefined || !mayChange(later, earlier)) return earlier;
      return { ...earlier, enabledLocally: later.enabledLocally, fields: { ...earlier.fields, enabled } };
    },
  );

function applySwitches(declarations: readonly Declaration[]): Declaration[] {
  const same = (a: Declaration, b: Declaration): boolean =>
    a.event === b.event && a.fields.provider === b.fields.provider;
  const switches = declarations.filter(isSwitch);
  const turnsOff = (off: Declaration, entry: Declaration): boolean =>
    same(off, entry) && mayChange(off, entry) && !(entry.enabledLocally && off.scope !== 'local');
  return declarations.flatMap((each) => {
    // A switch with nothing to turn off stays, so that lists can show it.
    if (isSwitch(each)) return declarations.some((other) => same(each, other) && !isSwitch(other)) ? [] : each;
    return switches.some((off) => turnsOff(off, each)) ? { ...each, fields: { ...each.fields, enabled: false } } : each;
  });
}

function toEntry(declaration: Declaration): Entry {
  const { fields, event, scope, file, location } = declaration;
  const issues = entrySchema.safeParse(fields).error?.issues ?? [];
  const valid = entrySchema.parse(without(fields, (key) => issues.some(({ path }) => path[0] === key)));
  // Whoever misspells `onFailure`'s value meant more than the default.
  const isGuard = issues.some(({ path }) => path[0] === 'onFailure');
  return {
    ...valid,
    ...(isGuard && { onFailure: 'block' }),
    event,
    scope,
    file,
    location,
    provider: valid.provider ?? '',
    options: without(fields, (key) => ENTRY_KEYS.includes(key) || key.startsWith('$')),
    key: identity(declaration),
    adopted: fields.$adopted === true,
    mistakes: [
      ...declaration.tooDeep.map((key) => ({
        path: `.${key}`,
        message: `nests more than ${MAX_NESTING} levels deep.`,
      })),
      ...issues.map(({ path, message }) => ({ path: pathText(path), message: `${message}.` })),
    ],
  };
}
