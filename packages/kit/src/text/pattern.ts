import { createContext, Script } from 'node:vm';
import { messageOf } from './read.js';

const LIMIT_MS = 1000;
/** How long a search may hold up the other work of its thread. */
const SLICE_MS = 25;

// Only a script's time-out can interrupt a regular expression that backtracks without end.
const call = new Script('search()');
let sandbox: { search?: () => void } | undefined;

/** Why `source` is not a regular expression, or nothing if it is one. */
export function patternMistake(source: string, flags = ''): string | undefined {
  // Such a pattern would load and never match.
  if (source.includes('\b')) return 'In JSON, \\b is a backspace. Write \\\\b for a word boundary';
  try {
    new RegExp(source, flags);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const tooSlow = (pattern: RegExp): Error =>
  new Error(
    `The pattern /${pattern.source}/ was stopped after ${LIMIT_MS} ms. Remove nested repeats such as (a+)+ from it.`,
  );

/** Whether `search` came to its end in time. */
function finishes(search: () => void, timeout: number): boolean {
  sandbox ??= createContext({});
  sandbox.search = search;
  try {
    call.runInContext(sandbox, { timeout });
    return true;
  } catch {
    return false;
  } finally {
    sandbox.search = undefined;
  }
}

/**
 * The first `limit` matches of a user's pattern. Throws, naming the pattern, if the search takes
 * over a second.
 */
export function findMatches(pattern: RegExp, text: string, limit = 1): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  const global = new RegExp(pattern, pattern.global ? pattern.flags : `${pattern.flags}g`);
  const search = (): void => {
    for (const match of text.matchAll(global)) if (matches.push(match) >= limit) return;
  };
  if (!finishes(search, LIMIT_MS)) throw tooSlow(pattern);
  return matches;
}

const SEARCH_IN_THREAD = `
const { parentPort, workerData } = require('node:worker_threads');
const search = 'texts.some((text) => text.search(pattern) >= 0)';
parentPort.postMessage(require('node:vm').runInNewContext(search, workerData, { timeout: ${LIMIT_MS} }));`;

/**
 * Whether a user's pattern is found in one of the texts. A slow search moves to a thread of its
 * own, so that it holds up nothing else, and is given up as by `findMatches`. Since 1.2.
 */
export async function isFoundIn(pattern: RegExp, texts: readonly string[]): Promise<boolean> {
  let isFound = false;
  const search = (): void => {
    isFound = texts.some((text) => text.search(pattern) >= 0);
  };
  if (finishes(search, SLICE_MS)) return isFound;
  const { Worker } = await import('node:worker_threads');
  return new Promise((resolve, reject) => {
    new Worker(SEARCH_IN_THREAD, { eval: true, workerData: { pattern, texts } })
      .on('message', resolve)
      .on('error', () => reject(tooSlow(pattern)));
  });
}
