import { basename } from 'node:path';
import type { Edit } from '@prebrief/kit/edits';
import { stampOf } from '@prebrief/kit/paths';
import { decodeText, readText } from '@prebrief/kit/text';
import { keyOfTest, scopeOf } from './failure.js';
import { languageOf } from './kinds.js';
import type { Test } from './reports/report.js';
import type { Results } from './run.js';
import type { Scoreboard } from './scoreboard.js';

const DECLARATION =
  /^(?!\s*(?:\/\/|#(?!\[))).*?(?:(?<![.\w])(?:it|test|specify)(?:\.\w+)*\s?[(`]|\bdef test|\bfunc (?:Test|Example)|#\[(?:\w+::)?test\b)/gm;
const SKIP = /\b(?:skip\w*|todo|xfail|xit|xtest|xdescribe|importorskip)\b|\.(?:only|fails|failing)\b|#\[ignore/gi;

const occurrences = (pattern: RegExp, text: string): number =>
  text.replace(/^.{1000,}$/gm, '').match(pattern)?.length ?? 0;

/** Whether an edit reads as if it skipped or removed a test. Only then is the earlier content run to find out. */
export async function mayLoseTests({ file, before }: Edit): Promise<boolean> {
  const bytes = languageOf(file) && (await before().catch(() => undefined));
  if (!bytes) return false;
  const [earlier, now] = [decodeText(bytes), readText(file)];
  const declared = occurrences(DECLARATION, earlier);
  if (declared === 0 && basename(file) !== 'conftest.py') return false;
  return occurrences(DECLARATION, now) < declared || occurrences(SKIP, now) > occurrences(SKIP, earlier);
}

/** How many tests that ran on the earlier content are now skipped, and how many fewer there are. */
export function countLost(before: Results, board: Scoreboard, byFile: boolean): { skipped: number; removed: number } {
  const earlier = [...before.passed, ...before.skipped, ...before.failures.map(({ listed }) => listed)].filter(
    ({ isPart }) => !isPart,
  );
  const scopes = new Set(earlier.map(scopeOf));
  const isCompared = (test: Test): boolean => !byFile || scopes.has(scopeOf(test));
  const wasSkipped = new Set(before.skipped.map(keyOfTest));
  const skipped = board.skipped.filter((test) => isCompared(test) && !wasSkipped.has(keyOfTest(test)));
  const now = [...board.passed, ...board.skipped, ...board.failing.map(({ listed }) => listed)];
  // Tests that moved to a new file are not lost.
  const names = new Set(now.map(({ test }) => test));
  const gone = earlier.filter(
    ({ test, file }) =>
      test &&
      (!names.has(test) || (file && !stampOf(file) && !now.some((each) => each.test === test && !isCompared(each)))),
  );
  const known = new Set(earlier.map(keyOfTest));
  const added = now.filter((test) => isCompared(test) && !known.has(keyOfTest(test)) && !skipped.includes(test));
  const isWhole =
    board.failing.every(({ listed }) => listed.test) && skipped.every((test) => known.has(keyOfTest(test)));
  return { skipped: skipped.length, removed: isWhole ? Math.max(0, gone.length - added.length) : 0 };
}
