import { adoptedEntryPath, type JsonPath, removeAt, setAt, withRestored } from '@prebrief/claude-code';
import type { Json, JsonObject } from '@prebrief/core';
import {
  canonical,
  type Declaration,
  eventKey,
  isJsonList,
  parseSettings,
  readDeclarations,
  SETTINGS_KEY,
} from '@prebrief/runtime';
import type { Project } from '../project/project.js';
import { defined, objectOr } from './fields.js';

/** An entry as it stands in one file. */
export interface Written extends Declaration {
  path: JsonPath;
  /** It is only a name, and not an object. */
  isName: boolean;
}

export function writtenEntries(project: Project): Written[] {
  return project.files().flatMap((file) =>
    readDeclarations(file).declarations.map((declaration) => {
      const key = eventKey(declaration.event);
      const list = objectOr(file.value[SETTINGS_KEY])[key];
      const index = Number(/\[(\d+)\]$/.exec(declaration.location)?.[1]);
      const [item, path] = isJsonList(list) ? [list[index], [SETTINGS_KEY, key, index]] : [list, [SETTINGS_KEY, key]];
      return { ...declaration, path, isName: typeof item === 'string' };
    }),
  );
}

/** What a declaration says, whether on or off. */
export const contentOf = (fields: JsonObject): string =>
  canonical(Object.fromEntries(Object.entries(fields).filter(([key]) => key !== 'enabled' && !key.startsWith('$'))));

/** An entry with no other key is written as its name. */
export const shortest = (fields: JsonObject): Json =>
  Object.keys(defined(fields)).length === 1 ? (fields.provider ?? fields) : defined(fields);

/** Sets some keys of an entry and leaves the others' text alone. `undefined` removes a key. */
export function change(project: Project, { scope, path, fields, isName }: Written, changes: JsonObject): void {
  const result = shortest({ ...fields, ...changes });
  const changed = Object.entries(changes).filter(([key, value]) => canonical(value) !== canonical(fields[key]));
  if (changed.length === 0) return;
  project.edit(scope, (text) =>
    isName || typeof result === 'string'
      ? setAt(text, path, result)
      : changed.reduce(
          (edited, [key, value]) =>
            value === undefined ? removeAt(edited, [...path, key]) : setAt(edited, [...path, key], value),
          text,
        ),
  );
}

/** Takes entries, in the order of `writtenEntries`, out of their files. An adopted one gets its plain hook back. */
export function erase(project: Project, entries: readonly Written[]): void {
  for (const { scope, path } of entries.toReversed()) {
    project.edit(scope, (text) => {
      const settings = parseSettings(text);
      const restored = withRestored(text, (hook) => adoptedEntryPath(settings, hook)?.join() === path.join());
      return restored === text ? removeAt(text, path, path.length - 1) : restored;
    });
  }
}
