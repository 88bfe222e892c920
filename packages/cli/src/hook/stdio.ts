// The input and output of `prebrief hook` and `prebrief relay`.
import { writeSync } from 'node:fs';
import { MAX_PAYLOAD_BYTES } from './protocol.js';

const WAIT_MS = 5000;

/** Of an `oversized` payload, only the fields that say what event it was are kept. */
type Input =
  | { kind: 'object' | 'oversized'; text: string; value: object }
  | { kind: 'malformed'; why: string };

/** Hosts put these fields before the large ones. */
const EVENT_FIELDS = /"(session_id|cwd|hook_event_name|tool_name|agent_id)"\s*:\s*"(\\.|[^"\\])*"/g;

function salvage(head: string): Input {
  // JSON keeps the last of two equal keys, and a later one would be inside a tool's input.
  const text = `{${head.match(EVENT_FIELDS)?.reverse().join() ?? ''}}`;
  return { kind: 'oversized', text, value: JSON.parse(text) };
}

function parse(bytes: Buffer): Input {
  const text = bytes.toString().trim();
  try {
    const value: unknown = JSON.parse(text);
    if (value instanceof Object && !Array.isArray(value)) return { kind: 'object', text, value };
    return { kind: 'malformed', why: 'it is JSON, but not an object' };
  } catch {
    // The parser's own message would quote the input.
    return { kind: 'malformed', why: text ? 'it is not valid JSON' : 'it was empty' };
  }
}

/** Reads one JSON object. If stdin falls silent and stays open, what has come so far counts. */
export function readInput(): Promise<Input> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const conclude = (): void => {
      const bytes = Buffer.concat(chunks.splice(0));
      resolve(size > MAX_PAYLOAD_BYTES ? salvage(bytes.toString('utf8', 0, 16_384)) : parse(bytes));
    };
    const timer = setTimeout(() => setImmediate(conclude), WAIT_MS);
    process.stdin.on('end', conclude).on('error', conclude);
    process.stdin.on('data', (chunk: Buffer) => {
      timer.refresh();
      size += chunk.length;
      if (size <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
    });
  });
}

/** Ends the client as soon as all of the text is written, since its stdin may never close. */
export function printAndExit(text: string): void {
  // Setting up `process.stdout` would take a millisecond.
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(1, bytes, written);
  } catch {
    // The pipe is full, or its reader has gone.
    process.stdout.on('error', () => {}).write(bytes.subarray(written), () => process.exit(0));
    return;
  }
  process.exit(0);
}
