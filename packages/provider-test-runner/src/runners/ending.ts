// An older failure explains the exit code, so it would hide a break in any step that it has kept
// from running. A failed command is therefore taken to have ended only if its last step is a runner
// that goes on after a failure. Any other program may be a launcher, as tox is.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { FinishedRun, Tool } from '@prebrief/kit/edits';
import { membersOf, readManifest, stepsOf } from '@prebrief/kit/packages';
import { readText } from '@prebrief/kit/text';
import { probeIn } from '../javascript/probe.js';
import { failedLastLine, failedRecipesIn } from './make.js';
import { failedComposerLine } from './phpunit.js';

const anyOf = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join('|');

/** How a step begins that runs all of its tests and does nothing else. */
const RUNNERS = anyOf(
  /vitest|jest|_?mocha|ava|tape?|uvu|jasmine|--test|(?:playwright|react-scripts|bun|deno) test/,
  /(?:-m)?(?:py\.?test|unittest)|(?:manage\.py|django(?:-admin)?) test/,
  /go test|gotestsum|cargo (?:\+\S+ )?(?:test|nextest run)|ctest/,
  /rspec|rake (?:test|spec)$|rails test|-e 'Dir\S+/,
  /(?:mvnw?|gradlew?)(?: .*)? test(?: -.*)?$|gradlew? .*--continue/,
  /phpunit|pest|paratest|artisan test/,
  /bats|prove|(?:dotnet|mix|swift|dart|flutter) test/,
);
const RUNNER = new RegExp(`^(?:\\S*/)?(?:${RUNNERS})(?!\\S)`);

/** Programs that start one other program, and end as it does. */
const WRAPPERS = anyOf(
  /(?:ba|z)?sh|node|tsx|ts-node|python[\d.]*|ruby|perl|@?php|p?npx|bunx|exec|env|time|timeout \S+/,
  /(?:p?npm|yarn|bundle) exec|(?:uv|poetry|pdm|pipenv|coverage|bun) run|(?:pnpm|yarn)(?! -)/,
  /c8|nyc|cross-env|dotenvx?(?: run)?|env-cmd|xvfb-run|docker(?:[ -]compose)? (?:run|exec)(?: -\S+)* \S+/,
);
/** What may stand between a wrapper and its program. Only the listed options take a value. */
const SETTINGS = anyOf(
  /(?:-[rWX]|--(?:require|import|reporter|source|with|group|extra|python)) \S+/,
  /-\S*|\S*\.env\S*|\w+=(?:"[^"]*"|'[^']*'|[^\s"'])*|\$\(shell [^)]*\)|.*\| *xargs/,
);
const PREFIX = new RegExp(`^(?:(?:\\S*/)?(?:${WRAPPERS})|${SETTINGS})\\s+`);

/** Steps that check nothing, so that it doesn't matter whether they have run. */
const IDLE = /^(?:cd|set|export|echo|mkdir|rm|trap|exit)(?: (?!.* \| )|$)|^\w+=(?:\S*|.*[)"'])$/;
/** Steps that only prepare, build or lint, so that no test can have failed in them. */
const PREPARATION =
  /^(?:\.|source|\[\[?|…)(?: |$)|^(?!.*test).*(?:build|compile|install|lint|tsc|ruff|mypy)\b/;

const PACKAGE_SCRIPT = /^(?:p?npm|yarn|bun(?! test))(?: run)? ([\w:.-]+)(?: -- .*| -s| --silent)?$/;
/** These go on to the next member after a failure, some of them only because the probe asks. */
const EACH_MEMBER =
  /^(?:npm (?:run )?test (?:-ws|--workspaces)|pnpm -r (?:run )?test|yarn workspaces foreach -Ap run test|bun run --filter '\*' test)(?: --if-present)?$/;

/** A script that prints TAP itself, or hands over to a library that runs its tests. */
const HOLDS_TESTS =
  /^(?=.*\bnot ok\b).*[^{]\b1\.\.|unittest\.main\(\)|['"](?:node:test|tape?|uvu)['"]|minitest\/autorun|Test::More/s;
const STARTS_PROGRAMS = /child_process|subprocess|execa/;
/** Scripts may call each other in a circle. */
const DEEPEST_CALL = 8;

/** Whether a run that has failed is known to have got to its last test. */
export const hasEnded = (run: FinishedRun): boolean =>
  endsWithRunner(run.command.line, run.command.dir, run, 0);

/** The same runner, whose failures count as cutting the run short unless it is known to have ended. */
export const withProofOfEnd = (runner: Tool): Tool => ({
  ...runner,
  read(run) {
    const report = runner.read?.(run);
    return report?.failures?.length && !hasEnded(run) ? { ...report, cutShort: true } : report;
  },
});

function endsWithRunner(line: string, dir: string, run: FinishedRun, depth: number): boolean {
  const steps = stepsOf(line);
  const lastIndex = steps.findLastIndex((step) => !IDLE.test(step));
  const last = steps[lastIndex];
  if (!last || depth > DEEPEST_CALL) return false;

  const prepares = (step: string): boolean => IDLE.test(step) || PREPARATION.test(step);
  let folder = dir;
  for (const step of steps.slice(0, lastIndex)) {
    if (!prepares(step) && !stepsOf(step, folder).every(prepares)) return false;
    folder = resolve(folder, /^cd ([\w./-]+)$/.exec(step)?.[1] ?? '');
  }
  return isRunner(last, folder, run, depth + 1);
}

/** Whether a step is a runner, or leads to one through wrappers, scripts and recipes. */
function isRunner(step: string, dir: string, run: FinishedRun, depth: number): boolean {
  const follow = (line = '', folder = dir): boolean => endsWithRunner(line, folder, run, depth);
  if (EACH_MEMBER.test(step)) {
    const tested = membersOf(dir).filter((member) => readManifest(member).scripts.test);
    return existsSync(probeIn(run.scratch)) && tested.every((member) => follow('npm test', member));
  }
  const { scripts } = readManifest(dir);
  const name = PACKAGE_SCRIPT.exec(step)?.[1] ?? '';
  if (scripts[name])
    return follow([`pre${name}`, name, `post${name}`].map((each) => scripts[each]).join('\n'));
  if (/^(?:g?make|just)(?: |$)/.test(step)) {
    // Each level of make says where it has failed, the outermost last. The next level gets the
    // output that comes before that message.
    const failure = failedRecipesIn(run.output).at(-1);
    if (!failure) return false;
    const folder = failure.dir ?? dir;
    const output = run.output.slice(0, failure.index);
    return endsWithRunner(failedLastLine(failure, step, folder), folder, { ...run, output }, depth);
  }
  if (/^composer (?:run(?:-script)? )?test$/.test(step))
    return follow(failedComposerLine(dir, run.output));
  if (RUNNER.test(step)) return true;
  if (PREFIX.test(step)) return isRunner(step.replace(PREFIX, ''), dir, run, depth);

  const file = resolve(dir, step.replace(/\s.*/s, ''));
  const text = readText(file) || readText(`${file}.js`);
  if (HOLDS_TESTS.test(text)) return !STARTS_PROGRAMS.test(text);
  return (file.endsWith('.sh') || /^#!.*sh\b/.test(text)) && follow(text);
}
