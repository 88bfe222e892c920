import { createContext, Script } from 'node:vm';

const LIMIT_MS = 1000;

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
    return error instanceof Error ? error.message : String(error);
  }
}

/** The first `limit` matches of a user's pattern. Throws, naming the pattern, if the search takes over a second. */
export function findMatches(pattern: RegExp, text: string, limit = 1): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  const global = new RegExp(pattern, pattern.global ? pattern.flags : `${pattern.flags}g`);
  sandbox ??= createContext({});
  sandbox.search = () => {
    for (const match of text.matchAll(global)) if (matches.push(match) >= limit) return;
  };
  try {
    call.runInContext(sandbox, { timeout: LIMIT_MS });
  } catch (cause) {
    throw new Error(
      `The pattern /${pattern.source}/ was stopped after ${LIMIT_MS} ms. Remove nested repeats such as (a+)+ from it.`,
      { cause },
    );
  } finally {
    sandbox.search = undefined;
  }
  return matches;
}
