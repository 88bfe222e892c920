// Reading the hosts' own files. The hook client does that too, so this imports almost nothing.
import { readFileSync } from 'node:fs';
import type { Json } from '@prebrief/core';

/** Gives a file's text, or an empty text if the file can't be read. */
export function textAt(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** A string, which is captured so that it stays; or else a comment or a byte order mark. */
const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\/|^\ufeff/g;

/** Gives the value under these keys in JSON that may have comments, if the text can be parsed. */
export function valueIn(text: string, ...keys: string[]): Json | undefined {
  try {
    const json = JSON.parse(text.replace(STRING_OR_COMMENT, '$1'));
    return keys.reduce((value, key) => value?.[key], json);
  } catch {
    return undefined;
  }
}

/** Gives the value under these keys in a file of JSON, if it can be read and parsed. */
export const valueAt = (path: string, ...keys: string[]): Json | undefined =>
  valueIn(textAt(path), ...keys);
