import { readFileSync, statSync } from 'node:fs';
import type { JsonObject } from '@prebrief/core';
import { decodeText, encodingMistake } from '@prebrief/kit/text';
import { messageOf } from '../problems/fault.js';
import { type KnownProblem, problemOf } from '../problems/problem.js';
import { parseSettings } from './file.js';

/** Reading a pipe or a device may never end, and no guard would run meanwhile. */
export function readRegular(path: string): Buffer {
  if (!statSync(path).isFile()) throw new Error('it is not a regular file');
  return readFileSync(path);
}

export const meanwhile = (hadEntries: boolean): string =>
  hadEntries ? 'its last good entries stay in use' : 'its entries are not used';

/** A settings file's content, unless it can't be read, and what is wrong with it. */
export function readSettings(
  file: string,
  load: () => Buffer,
  hadEntries: boolean,
  code: 'settings-unreadable' | 'extends-unreadable',
): { value?: JsonObject; problem?: KnownProblem } {
  let mistake: string | undefined;
  try {
    const bytes = load();
    const text = decodeText(bytes);
    mistake = encodingMistake(bytes);
    // An editor empties a file for a moment while it saves. Only a settings file may have nothing to say.
    if ((hadEntries || code === 'extends-unreadable') && text.trim() === '') throw new Error('it is empty');
    // The host reads such a file too, so its guards must hold.
    const problem = mistake ? problemOf('settings-misread', { file, mistake }, { detail: { file } }) : undefined;
    return { value: parseSettings(text), problem };
  } catch (error) {
    const cause = mistake ? `it ${mistake}; save it as UTF-8` : messageOf(error);
    return { problem: problemOf(code, { file, cause, meanwhile: meanwhile(hadEntries) }, { detail: { file } }) };
  }
}
