// What the user is told at the end of a turn, and what `prebrief check` prints.
import type { Verdict } from '@prebrief/core';
import { relativePath } from '../paths/index.js';
import { countOf } from '../text/counts.js';
import type { Aged } from './ages.js';
import type { Judgement } from './judge.js';
import type { Gap } from './left-out.js';
import { clip } from './text.js';
import type { FoundCommand } from './tool.js';

export const NOUNS = {
  test: 'test failure',
  type: 'type error',
  lint: 'lint finding',
  build: 'build error',
} as const;
const MOST_LISTED = 1000;

/** Such as `cart.test.js > adds`, or `src/cart.ts:7 TS2322`. */
export function nameOf(failure: Aged, command: FoundCommand, dir: string): string {
  const { file, line, rule, test, group, scope } = failure;
  const path = file ? relativePath(dir, file) : group;
  if (scope === 'run') return `\`${clip(failure.failedBuild ?? command.line, 80)}\``;
  if (scope === 'finding') return `${path}:${line}${rule ? ` ${rule}` : ''}`;
  return clip([path, test].filter(Boolean).join(' > '), 200);
}

/** A sentence with what is likeliest to say why a run did not get to its end. */
export function causeOf(failure: Aged, command: FoundCommand, dir: string): string {
  if (failure.scope !== 'run')
    return `It stops at ${nameOf(failure, command, dir)}: ${clip(failure.error, 200)}`;
  const lines = failure.error.split('\n');
  const likeliest = lines
    .slice(1)
    .find((line) => /error|denied|not found|no such|no module|missing|cannot/i.test(line));
  return `It says: ${clip((likeliest ?? lines.at(-1) ?? '').trim(), 200)}`;
}

export const notChecked = (gap: Gap, files: readonly string[] = []): Verdict => ({
  outcome: 'not-checked',
  summary: gap.message.replace(/\.$/, '').replace(/^(?:The|No) /, (word) => word.toLowerCase()),
  fix: gap.fix,
  files: gap.files ?? files,
});

/** Checkers of one kind that found nothing share a verdict, since a workspace may have dozens. */
export function verdictsOf(judgements: readonly Judgement[]): Verdict[] {
  const asked = judgements.filter(({ files, failures }) => files.length + failures.length > 0);
  const cleanKindOf = ({ command, failures, gap }: Judgement): string | false =>
    command.kind !== 'test' && !failures[0] && !gap && command.kind;
  return asked.flatMap((each) => {
    const kind = cleanKindOf(each);
    const alike = kind ? asked.filter((other) => cleanKindOf(other) === kind) : [each];
    if (alike[0] !== each) return [];
    const files = [...new Set(alike.flatMap((other) => other.files))];
    const verdict = verdictOf({ ...each, files }, alike[1] ? ` and ${alike.length - 1} more` : '');
    return [verdict ?? [], each.gap ? notChecked(each.gap, files) : []].flat();
  });
}

/** Nothing if the command has checked none of the edited files. */
function verdictOf(judgement: Judgement, otherCommands: string): Verdict | undefined {
  const { command, outcome, isQuick, lostTests, gap } = judgement;
  const dir = judgement.tree.projectDir;
  const files = judgement.files.filter((file) => !gap?.files?.includes(file));
  const errors = judgement.failures.filter(({ isWarning }) => !isWarning);
  const fresh = errorsOf(judgement, 'new');
  const unknown = errorsOf(judgement, 'unknown');
  // A failure that may be new matters more than an older one that may stop the run.
  const mayBeNew = unknown.filter(({ mayStopRun }) => !mayStopRun);
  const doubts = mayBeNew[0] ? mayBeNew : unknown;
  if (!outcome || (gap && files.length + fresh.length === 0)) return undefined;

  const failures = [...new Set([...fresh, ...errors])].slice(0, MOST_LISTED).map((each) => ({
    name: nameOf(each, command, dir),
    age: each.age,
    message: clip(each.error, 1000),
  }));
  const what = commandOf(judgement) + otherCommands;
  const unchecked = (message: string, fix: string): Verdict => ({
    ...notChecked({ message, fix, files }),
    failures,
  });
  const [doubt] = fresh[0] ? [] : doubts;
  if (doubt?.scope === 'run' || (doubt?.scope === 'finding' && command.kind === 'test')) {
    const fix = `Make it pass. ${causeOf(doubt, command, dir)}`;
    return unchecked(`${what} fails, and may have failed before the edits too`, fix);
  }
  if (doubt) {
    const noun = NOUNS[command.kind];
    const name = nameOf(doubt, command, dir);
    if (doubt.mayStopRun)
      return unchecked(
        `${countOf(doubts.length, `older ${noun}`)} may stop the command early (${what})`,
        `Mend ${name}. If the command has several steps, you can also give each an entry with its own "command".`,
      );
    const message = `${countOf(doubts.length, noun)} may be new or older: ${doubt.why} (${what})`;
    return unchecked(message, `Look at ${name}.`);
  }
  const hasNoTests = outcome.passedCount === 0 && !errors[0] && !outcome.skipped;
  if (hasNoTests && !isQuick && !lostTests)
    return unchecked(`${what} found no tests`, `Add some, or set the entry's "command".`);

  const summary = isQuick ? headlineOf(judgement) : summaryOf(judgement, what);
  return { outcome: fresh[0] ? 'failed' : 'passed', summary, files, failures };
}

const errorsOf = ({ failures }: Judgement, age: Aged['age']): Aged[] =>
  failures.filter((each) => each.age === age && !each.isWarning);

function commandOf({ command, tree }: Judgement): string {
  const folder = relativePath(tree.projectDir, command.dir);
  return clip(command.line, 60) + (folder && ` in ${folder}`);
}

/** Such as `1 new test failure (npm test; 2 older failures)`. */
export function summaryOf(judgement: Judgement, what = commandOf(judgement)): string {
  const { lostTests, failures } = judgement;
  const count = (age: Aged['age']): number => errorsOf(judgement, age).length;
  const warnings = failures.filter(({ age, isWarning }) => isWarning && age === 'new');
  const isUnproven = errorsOf(judgement, 'new').some((each) => each.isUnproven);
  const remarks = [
    what,
    lostTests && `${countOf(lostTests, 'test')} fewer than before`,
    warnings[0] && countOf(warnings.length, 'new warning'),
    count('older') && countOf(count('older'), 'older failure'),
    count('unknown') && `${count('unknown')} more that may be older`,
    count('flaky') && `${count('flaky')} flaky`,
    isUnproven && 'from files that changed during a command',
  ];
  return `${headlineOf(judgement)} (${remarks.filter(Boolean).join('; ')})`;
}

function headlineOf(judgement: Judgement): string {
  const { command, outcome, isQuick, failures } = judgement;
  const fresh = errorsOf(judgement, 'new');
  const isTest = command.kind === 'test';
  const passed = outcome?.passedCount;
  if (fresh.some(({ failedBuild, test }) => failedBuild && !test))
    return 'the build before it now fails';
  if (fresh.some(({ scope }) => scope === 'run')) return 'the command now fails';
  if (isTest && fresh[0] && fresh.every(({ scope }) => scope === 'finding'))
    return 'the tests no longer get to run';
  if (fresh[0]) return countOf(fresh.length, `new ${NOUNS[command.kind]}`);
  if (!isTest || (!passed && failures[0])) return `no new ${NOUNS[command.kind]}s`;
  // Where no test was counted, only the exit code is known, and some programs always exit with 0.
  if (!passed) return isQuick ? 'no related tests' : 'the command succeeds';
  return `${countOf(passed, isQuick ? 'related test' : 'test')} pass${passed === 1 ? 'es' : ''}`;
}
