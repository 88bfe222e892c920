// Reads a run's findings, and decides whether it got to its end. Only then can a finding count as
// older.
import { resolve } from 'node:path';
import { type Failure, type FinishedRun, findingsIn, type Report } from '@prebrief/kit/edits';
import { membersOf, readManifest, stepsOf } from '@prebrief/kit/packages';
import { isInside } from '@prebrief/kit/paths';
import { wordsIn } from '@prebrief/kit/shell';
import { fansOut, stepsOfTasks } from './own-commands.js';
import { isBuild, type Sighting, sightingsOf } from './probe.js';
import { programOf } from './programs.js';
import { readSarif } from './sarif.js';

/** Lines by which a checker says that it has left something out. */
const GAVE_UP =
  /Diagnostics not shown|prevented further checking|^error: could not compile|^vet: |(?:^|\w: )error TS\d|Oops! Some/m;

export function read(run: FinishedRun): Report {
  const { output, command, exitCode } = run;
  const sarif = readSarif(output);
  const failures = sarif?.failures ?? findingsIn(output, command.dir);
  const cutShort =
    exitCode !== 0 && (sarif?.cutShort ?? (GAVE_UP.test(output) || !hasEnded(run, failures)));
  if (!cutShort) return { failures };
  // These findings stopped the command, so any that appear once they are mended may be older.
  return {
    failures: failures.map((each) => ({ ...each, hidesOthers: !each.isWarning })),
    cutShort,
  };
}

/**
 * Before TypeScript 5.6, a build passes in silence over the projects that depend on one with an
 * error.
 */
function hasSkippedProjects(sighting: Sighting): boolean {
  const { args, exitCode, typescript = '' } = sighting;
  const stops = args.includes('--stopBuildOnErrors') || /^(?:[34]|5\.[0-5])\./.test(typescript);
  return exitCode !== 0 && stops && isBuild(sighting);
}

/** Whether the last step of a command that failed has run. */
function hasEnded(run: FinishedRun, failures: readonly Failure[]): boolean {
  const { line, dir } = run.command;
  if (sightingsOf(run).some(hasSkippedProjects)) return false;
  const steps = stepsOf(line, dir);
  const last = steps.pop() ?? '';
  if (fansOut(last)) return haveMembersEnded(last, run, failures);
  const program = programOf(last);
  if (steps.length === 0) return Boolean(program) || last.includes('"$@"');
  const isAlone = steps.every((step) => programOf(step)?.ends?.source !== program?.ends?.source);
  // An earlier step that we don't know, such as a member's build, may have started the same
  // checker.
  const isOwn = sightingsOf(run).every(({ cwd, exitCode }) => exitCode === 0 || cwd === dir);
  return isAlone && isOwn && Boolean(program?.ends?.test(run.output));
}

/** Whether the checker of each member was seen to end, and has explained itself if it failed. */
function haveMembersEnded(step: string, run: FinishedRun, failures: readonly Failure[]): boolean {
  // nx has tasks that no script shows.
  if (/\bnx /.test(step)) return false;
  const { dir } = run.command;
  const sightings = sightingsOf(run);
  const errors = failures.map(({ file = '' }) => resolve(dir, file));
  const isExplained = sightings.every(
    ({ cwd, exitCode }) => exitCode === 0 || errors.some((file) => isInside(cwd, file)),
  );
  const hasRun = (member: string): boolean => {
    const { name } = readManifest(member);
    // turbo replays only what has passed.
    const tasks = wordsIn(step).filter(
      (task) => !run.output.includes(`${name}:${task}: cache hit`),
    );
    const steps = stepsOfTasks(tasks, member);
    return (
      steps.every(programOf) && sightings.filter(({ cwd }) => cwd === member).length >= steps.length
    );
  };
  return sightings.length > 0 && isExplained && membersOf(dir).every(hasRun);
}
