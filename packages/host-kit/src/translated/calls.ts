// The two ways in which another host's tool call becomes Claude Code's: by new names, or as a patch.
import type { JsonObject } from '@prebrief/core';
import type { Call, Reading } from './dialect.js';

type Names = Readonly<Record<string, string>>;

const renamed = (input: JsonObject, names: Names): JsonObject =>
  Object.fromEntries(Object.entries(input).map(([key, value]) => [names[key] ?? key, value]));

/**
 * A call whose arguments only have other names. `names` has Claude Code's for each of the host's.
 */
export const renamedCall = (
  name: string,
  input: JsonObject,
  names: Names = {},
): Pick<Reading, 'calls' | 'restore'> => ({
  calls: [{ name, input: renamed(input, names) }],
  restore: (rewritten) =>
    renamed(rewritten, Object.fromEntries(Object.entries(names).map(([own, its]) => [its, own]))),
});

const HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$/;

/** A patch in the `apply_patch` format, as one call for each file. None for any other text. */
export function patchCalls(patch: string): Call[] {
  const files: { action: string; path: string; removed: string[]; added: string[] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, action, path] = HEADER.exec(line) ?? [];
    if (action && path) files.push({ action, path, removed: [], added: [] });
    else if (line.startsWith('+')) files.at(-1)?.added.push(line.slice(1));
    else if (line.startsWith('-')) files.at(-1)?.removed.push(line.slice(1));
  }
  return files.map(({ action, path, removed, added }): Call => {
    if (action === 'Add File')
      return {
        name: 'Write',
        input: { file_path: path, content: added.map((line) => `${line}\n`).join('') },
      };
    return {
      name: 'Edit',
      input: { file_path: path, old_string: removed.join('\n'), new_string: added.join('\n') },
    };
  });
}
