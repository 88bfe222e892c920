// Finds the tests and the files that a run has left out, about which its exit code says nothing.
import type { Finding } from '@prebrief/core';
import type { Edit } from '../edits/view.js';
import { relativePath, stampOf } from '../paths/index.js';
import { listOf } from '../text/counts.js';
import { decodeText } from '../text/decode.js';
import { readText } from '../text/read.js';
import { TEST_FILE } from './failure.js';
import type { Outcome } from './outcome.js';
import type { Runs } from './runs.js';

/** Something that could not be checked. Without `files`, that is all of the judgement's. */
export interface Gap extends Finding {
  files?: readonly string[];
}

const DECLARATION =
  /^\s*(?:(?:it|test)(?:\.\w+)*[ (`]|(?:async )?def test|func Test|#\[test|@Test|public function test)/gm;
const SKIP = /\b(?:skip\w*|xit|xdescribe|xfail)\b|\.only\b|#\[ignore|@Disabled/gi;

const occurrences = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;

/**
 * Whether an edit reads as if it skipped or removed a test. Only then is the earlier content run to
 * find out.
 */
export async function mayLoseTests(edits: readonly Edit[]): Promise<boolean> {
  for (const { file, before } of edits.slice(0, 50)) {
    if (!/test|spec|\.rs$/i.test(file)) continue;
    const bytes = await before().catch(() => undefined);
    const earlier = bytes ? decodeText(bytes).replace(/\n\s+/g, '\n') : '';
    const declared = occurrences(DECLARATION, earlier);
    const now = readText(file).replace(/\n\s+/g, '\n');
    // In a new file, only this can silence the tests of others.
    if (declared === 0 && !now.includes('.only')) continue;
    if (
      occurrences(DECLARATION, now) < declared ||
      occurrences(SKIP, now) > occurrences(SKIP, earlier)
    )
      return true;
  }
  return false;
}

/** How many tests ran. Nothing where they were not counted, or some file didn't load. */
function testsIn(outcome: Outcome | string): number | undefined {
  if (typeof outcome === 'string' || outcome.failures.some(({ scope }) => scope !== 'test'))
    return undefined;
  const { passedCount, failures } = outcome;
  return passedCount === undefined ? undefined : passedCount + failures.length;
}

export async function countLostTests(runs: Runs, outcome: Outcome): Promise<number> {
  const now = testsIn(outcome);
  if (now === undefined || outcome.cutShort) return 0;
  return Math.max(0, (testsIn(await runs.without(runs.plan.edits)) ?? 0) - now);
}

/** A green run says nothing of a test file that it did not run, or a source that it left out. */
export async function filesLeftOut(runs: Runs, outcome: Outcome): Promise<Gap | undefined> {
  const { tree, command } = runs.plan;
  const ran = outcome.cutShort ? undefined : outcome.files;
  const files = runs.plan.files
    .filter((file) => TEST_FILE.test(file) && command.sources?.test(file) && stampOf(file))
    .filter((file) => ran && !ran.includes(file));
  for (const tool of outcome.tools.keys())
    files.push(...((await tool.leftOut?.(runs.edits)) ?? []));
  if (files.length === 0) return undefined;
  const names = listOf(files.map((file) => relativePath(tree.projectDir, file)));
  return {
    code: 'check-leaves-out',
    message: `\`${runs.line}\` leaves out ${names}`,
    fix: 'To check that too, add an entry with the "command" that does.',
    files,
  };
}
