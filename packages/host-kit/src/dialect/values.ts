// Reading and writing the values of payloads and outputs.
import type { Json, JsonObject } from '@prebrief/core';
import { defined, isJsonList, objectOr } from '@prebrief/runtime';

export const textOf = (value: Json | undefined): string | undefined =>
  typeof value === 'string' ? value : undefined;

/** Gives a list's items as texts. A single value counts as a list of one. */
export const textsOf = (value: unknown): string[] => [value ?? []].flat().map(String);

/** Gives a list's items, each as an object. Any other value has none. */
export const objectsIn = (list: Json | undefined): JsonObject[] =>
  isJsonList(list) ? list.map(objectOr) : [];

/** Gives the fields that have a value, or nothing if none has. */
export function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  const kept = defined(fields);
  return Object.keys(kept).length > 0 ? kept : undefined;
}

/** Gives the `hookSpecificOutput` with these fields, or nothing if none has a value. */
export function specificOutput(hookEventName: string, fields: JsonObject): JsonObject | undefined {
  const kept = unlessEmpty(fields);
  return kept && { ...kept, hookEventName };
}
