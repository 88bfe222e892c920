// Reads the files of transcripts, and finds the one that a fork copies.
import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { folderNames, isJsonObject, objectOr } from '@prebrief/runtime';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;
const PARENT_KEY = '"parentUuid":';

/**
 * Parses a line only if it may be a row of the conversation. Most other lines are large copies of
 * requests.
 */
function rowOf(line: Buffer): JsonObject | undefined {
  try {
    const row: unknown = line.includes(PARENT_KEY) && JSON.parse(line.toString());
    return isJsonObject(row) && typeof row.uuid === 'string' && !row.isSidechain ? row : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Hands over the main conversation's rows from a byte offset on, which counts from the end if it is
 * negative. Gives the offset after the last whole line. A file that can't be read has no rows.
 */
export function readRows(path: string, from: number, take: (row: JsonObject) => void): number {
  let descriptor: number | undefined;
  let done = from;
  try {
    descriptor = openSync(path, 'r');
    const { size } = fstatSync(descriptor);
    if (from < 0) done = Math.max(0, size + from);
    for (let length = CHUNK_BYTES; done < size; ) {
      const buffer = Buffer.allocUnsafe(Math.min(length, size - done));
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, done));
      let start = 0;
      let end = chunk.indexOf(NEWLINE);
      while (end >= 0) {
        const row = rowOf(chunk.subarray(start, end));
        if (row) take(row);
        start = end + 1;
        end = chunk.indexOf(NEWLINE, start);
      }
      // A chunk without a whole line is either the unfinished end of the file, or too small.
      if (start === 0 && chunk.length < length) break;
      length = start === 0 ? length * 4 : CHUNK_BYTES;
      done += start;
    }
  } catch {
    // The host writes the file only after the first prompt, and can be told to write none.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  return done;
}

const TOKENS = [
  'input_tokens',
  'cache_read_input_tokens',
  'cache_creation_input_tokens',
  'output_tokens',
];
const TAIL_BYTES = 1 << 20;
const MAX_CANDIDATES = 30;
/** How long the payload may have been on its way. */
const TRANSIT_MS = 30_000;
const ROUNDING_MS = 1000;

function lastResponse(path: string): { at: number; tokens: number } {
  let last: JsonObject = {};
  readRows(path, -TAIL_BYTES, (row) => {
    if (row.type === 'assistant') last = row;
  });
  const usage = objectOr(objectOr(last.message).usage);
  return {
    at: Date.parse(String(last.timestamp)),
    tokens: TOKENS.reduce((sum, key) => sum + Number(usage[key] ?? 0), 0),
  };
}

/**
 * The transcript that a fork copies. The fork's own is written only after its first prompt, and the
 * payload doesn't name the original. But it gives the age and the size of the last response, which
 * together single one out.
 */
export function originalOf(
  path: string,
  { seconds_since_last_response, context_tokens }: JsonObject,
): string | undefined {
  const latest = Date.now() - Number(seconds_since_last_response) * 1000 + ROUNDING_MS;
  const earliest = latest - TRANSIT_MS;
  return folderNames(dirname(path))
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(dirname(path), name))
    .map((file) => ({ file, written: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .filter(({ written }) => written >= earliest)
    .sort((a, b) => a.written - b.written)
    .slice(0, MAX_CANDIDATES)
    .map(({ file }) => ({ file, ...lastResponse(file) }))
    .filter(({ at, tokens }) => tokens === context_tokens && at >= earliest && at <= latest)
    .sort((a, b) => b.at - a.at)[0]?.file;
}
