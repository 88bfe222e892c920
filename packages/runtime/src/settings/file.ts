// Reads one file of settings, and says what holds while it can't be read.
import { readFileSync, statSync } from 'node:fs';
import type { JsonObject } from '@prebrief/core';
import { decodeText, encodingMistake, messageOf } from '@prebrief/kit/text';
import { type ParseError, parse, printParseErrorCode, stripComments } from 'jsonc-parser';
import { isJsonObject } from '../json.js';
import { type KnownProblem, problemOf } from '../problems/problem.js';
import { unknownContent, withSalvagedGuards } from './salvage.js';
import { SETTINGS_KEY } from './schema.js';

/** Parses settings as strictly as the host does. A mistake is thrown with its line and column. */
export function parseSettings(text: string): JsonObject {
  const source = text.replace(/^\ufeff/, '');
  if (source.trim() === '') return {};
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
    throw new Error(describeMistake(source));
  }
  if (!isJsonObject(value))
    throw new Error('line 1, column 1: settings must be one JSON object, in braces');
  return value;
}

/** Why a host would refuse its own file, which is read more strictly than settings are. */
export function jsonMistake(text: string, allowsComments: boolean): string | undefined {
  if (text.includes('\0')) return 'it is not UTF-8';
  if (text.startsWith('\ufeff')) return 'line 1, column 1: a byte order mark';
  try {
    parseSettings(allowsComments ? stripComments(text, ' ') : text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function describeMistake(source: string): string {
  const errors: ParseError[] = [];
  parse(source, errors, { disallowComments: true });
  const [first] = errors;
  if (!first) return 'not valid JSON';
  const before = source.slice(0, first.offset).trimEnd();
  const isTrailingComma = before.endsWith(',') && /[\]}]/.test(source.charAt(first.offset));
  const lines = source
    .slice(0, isTrailingComma ? before.length - 1 : first.offset)
    .split(/\r\n?|\n/);
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const code = printParseErrorCode(first.error);
  if (isTrailingComma) return `${place}: a trailing comma`;
  if (code === 'InvalidCommentToken') return `${place}: a comment, which JSON doesn't allow`;
  if (/[“”‘’']/.test(source.charAt(first.offset)))
    return `${place}: JSON needs straight double quotes`;
  return `${place}: ${code.replace(/\B[A-Z]/g, ' $&').toLowerCase()}`;
}

/** Reading a pipe or a device may never end, and no guard would run meanwhile. */
export function readRegular(path: string): Buffer {
  if (!statSync(path).isFile()) throw new Error('it is not a regular file');
  return readFileSync(path);
}

/** What holds while a file can't be read. */
export const MEANWHILE = {
  kept: 'its last good entries stay in use',
  unused: 'its entries are not used',
  unknown: 'you are asked before each tool call, because it may hold guards',
};

export interface Reading {
  /**
   * What counts: the file's content or else its last good one, and the guards that a mistake would
   * have turned off.
   */
  value: JsonObject;
  /** The content, unless the file can't be read. */
  good?: JsonObject;
  problem?: KnownProblem;
}

/** Reads a settings file or a shared one. Never throws. */
export function readSettings(
  file: string,
  load: () => Buffer,
  lastGood: JsonObject | undefined,
  code: 'settings-unreadable' | 'extends-unreadable',
): Reading {
  const isShared = code === 'extends-unreadable';
  const hadEntries = lastGood !== undefined && (isShared || SETTINGS_KEY in lastGood);
  let text = '';
  let mistake: string | undefined;
  try {
    const bytes = load();
    text = decodeText(bytes);
    mistake = encodingMistake(bytes);
    // An editor empties a file for a moment while it saves. So an empty file counts as broken,
    // unless it is a settings file that had no entries.
    if ((hadEntries || isShared) && text.trim() === '') throw new Error('it is empty');
    const good = parseSettings(text);
    if (!mistake) return { value: good, good };
    // The host reads such a file too, so its entries are used.
    const problem = problemOf('settings-misread', { file, mistake }, { detail: { file } });
    return {
      value: withSalvagedGuards(good, { text, mistake: problem.line, isShared }),
      good,
      problem,
    };
  } catch (error) {
    const cause = mistake ? `it ${mistake}; save it as UTF-8` : messageOf(error);
    const isUnknown = isShared && !hadEntries && text.trim() === '';
    const meanwhile = MEANWHILE[hadEntries ? 'kept' : isUnknown ? 'unknown' : 'unused'];
    const problem = problemOf(code, { file, cause, meanwhile }, { detail: { file } });
    const broken = { text, mistake: `${file} can't be read (${cause}). Correct it.`, isShared };
    const value = isUnknown
      ? unknownContent(broken.mistake)
      : withSalvagedGuards(lastGood ?? {}, broken);
    return { value, problem };
  }
}
