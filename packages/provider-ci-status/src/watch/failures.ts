import type { ContextBlock } from '@prebrief/core';
import type { GitHub } from '@prebrief/github';
import { failureIn } from '@prebrief/kit/http';
import { visibleLine } from '@prebrief/kit/text';
import * as z from 'zod';
import { fact, type Line, shortSha, thirdPartyBlock, withConclusion } from '../blocks/block.js';
import { optionalText, type Repo } from '../github/api.js';
import {
  type Annotation,
  type Check,
  type Checks,
  fetchAnnotations,
  fetchChecks,
  inState,
} from '../github/checks.js';
import { fetchTip, type Report } from '../github/report.js';
import { type Redact, StepLog } from '../log/step-log.js';

/** Why a job of GitHub Actions failed. */
interface Cause {
  step?: string;
  command?: string;
  excerpt?: string;
  /** Why there is no excerpt of the log. */
  obstacle?: string;
}

const stepSchema = z.object({
  name: z.string(),
  conclusion: optionalText,
  started_at: optionalText,
  completed_at: optionalText,
});
const jobSchema = z.object({ steps: z.array(stepSchema).optional() });

async function fetchCause(
  github: GitHub,
  repo: Repo,
  { run, isJob }: Check,
  redact: Redact,
): Promise<Cause> {
  if (!run || !isJob) return {};
  let step: string | undefined;
  try {
    const { steps } = await github.ask(jobSchema, ({ actions }) =>
      actions.getJobForWorkflowRun({ ...repo, job_id: run.id }),
    );
    const failing = steps?.find(({ conclusion }) =>
      /failure|timed_out|cancelled/.test(`${conclusion}`),
    );
    step = failing && redact(failing.name);
    if (!github.hasToken)
      return { step, obstacle: `GitHub gives logs only with a token. ${github.howToSignIn}` };
    const log = new StepLog(failing);
    const path = `/repos/${repo.owner}/${repo.repo}/actions/jobs/${run.id}/logs`;
    await github.download(path, (text) => log.write(text));
    return { step, ...log.finish(redact) };
  } catch (error) {
    const { kind, finding } = failureIn(error);
    const missing =
      'it is not stored yet or has expired, or the token lacks the permission "Actions: read".';
    return { step, obstacle: kind === 'not-found' ? missing : finding.message };
  }
}

/** Another commit's checks, to tell whether a failure is new. */
interface Comparison {
  /** The words before its hash, such as `main at`. */
  place: string;
  checks: Checks;
}

interface Failure extends Cause {
  id: string;
  check: Check;
  annotations: readonly Annotation[];
  comparisons: readonly Comparison[];
}

const MOST_ANNOTATIONS = 10;

/** Texts are redacted before they are cut, so that no half of a secret is left. */
function failureBlock(report: Report, failure: Failure, redact: Redact): ContextBlock {
  const { id, check, step, command, excerpt, obstacle } = failure;
  const lines = [
    fact('Check', (check.workflow ? `${check.workflow} / ` : '') + withConclusion(check)),
    fact('Commit', `${shortSha(report.checks.sha)} on ${report.branch}`),
    fact('URL', check.url),
    fact('Title', check.title && redact(check.title)),
    fact('Before', historyOf(failure)),
    fact('Failing step', step),
    // A step without a name is called after its command.
    fact('Command', command && !step?.includes(command) && command),
    ...annotationLines(failure, redact),
    excerpt && `From its log:\n${excerpt}`,
    fact('Its log was not read', obstacle),
  ];
  const summary = `${visibleLine(check.name, 60)} fails in CI${step ? ` at "${visibleLine(step, 60)}"` : ''}`;
  return thirdPartyBlock(
    { id, type: 'ci_failure', label: 'CI failure', summary },
    lines,
    check.url,
  );
}

function historyOf({ check, comparisons }: Failure): string {
  const isSame = ({ name, workflow }: Check) => name === check.name && workflow === check.workflow;
  const placesWhere = (state: Check['state']): string =>
    comparisons
      .filter(({ checks }) => inState(checks, state).some(isSame))
      .map(({ place, checks }) => `on ${place} ${shortSha(checks.sha)}`)
      .join(' and ');
  const failed = placesWhere('failing');
  const passed = placesWhere('passed');
  if (failed)
    return `it also failed ${failed}${passed && ` (and passed ${passed})`}, so the cause may be older than this commit.`;
  if (passed) return `it passed ${passed}.`;
  return 'no result was found, so it is not known whether this commit is the cause.';
}

/** Errors come first. Beside an excerpt of the log, only the errors that it lacks are listed. */
function annotationLines({ annotations, excerpt }: Failure, redact: Redact): Line[] {
  const errors = annotations.filter(({ annotation_level: level }) => level === 'failure');
  const listed = excerpt
    ? errors.filter(({ message }) => !excerpt.includes(/\S.{0,99}/.exec(message ?? '')?.[0] ?? ''))
    : [...new Set([...errors, ...annotations])];
  const lines = listed.slice(0, MOST_ANNOTATIONS).map((annotation) => {
    const { path, start_line, annotation_level: level, message } = annotation;
    const place = visibleLine(`${path}:${start_line} ${level ?? 'notice'}`);
    return `  ${place}: ${visibleLine(redact(message ?? ''))}`;
  });
  const rest = listed.length - lines.length;
  return [lines.length > 0 && 'Annotations:', ...lines, rest > 0 && `  Not listed: ${rest}`];
}

const MOST_EXPLAINED = 5;
/** More would not fit the usual budget. */
const MOST_LOGS = 3;
/** A log is stored a moment after its job ends, but it may also have expired for good. */
const MOST_TRIES = 3;

/** For a `catch`: a failed check is worth telling without the details that can't be fetched. */
const withoutIt = (error: unknown): undefined => void failureIn(error);

const endOf = ({ run }: Check): string => run?.completed_at ?? 'unknown';

/** The first to fail is the likeliest cause of the others, and stays first as they come. */
function firstFailing({ checks }: Report): { id: string; check: Check }[] {
  return inState(checks, 'failing')
    .sort((a, b) => endOf(a).localeCompare(endOf(b)))
    .slice(0, MOST_EXPLAINED)
    .map((check) => ({
      id: `failure ${checks.sha} ${check.run?.id ?? check.url} ${check.name}`,
      check,
    }));
}

/** Explains the failing checks of one commit, each once. */
export class Failures {
  readonly #explained = new Map<string, { block: ContextBlock; tries: number }>();
  #comparisons: Comparison[] | undefined;

  /** `earlier` is a commit that this one builds on. */
  constructor(
    readonly sha: string,
    readonly earlier: string | undefined,
  ) {}

  /** The blocks that are ready for this report. */
  blocksOf(report: Report): ContextBlock[] {
    return firstFailing(report).flatMap(({ id }) => this.#explained.get(id)?.block ?? []);
  }

  async explain(github: GitHub, report: Report, redact: Redact): Promise<void> {
    const { repo } = report;
    for (const [index, { id, check }] of firstFailing(report).entries()) {
      const tries = this.#explained.get(id)?.tries ?? 0;
      if (tries === MOST_TRIES) continue;
      this.#comparisons ??= await this.#compare(github, report);
      const annotations = (await fetchAnnotations(github, repo, check).catch(withoutIt)) ?? [];
      const cause = index < MOST_LOGS ? await fetchCause(github, repo, check, redact) : {};
      const failure = { ...cause, id, check, annotations, comparisons: this.#comparisons };
      this.#explained.set(id, {
        block: failureBlock(report, failure, redact),
        tries: cause.obstacle && github.hasToken ? tries + 1 : MOST_TRIES,
      });
    }
  }

  async #compare(github: GitHub, { repo, base, branch, pull }: Report): Promise<Comparison[]> {
    const hasBase = pull || (base && base !== branch);
    const tip = hasBase ? await fetchTip(github, repo, base).catch(withoutIt) : undefined;
    // Where the two commits are the same, the base's name is the one that stays.
    const places = new Map([
      [this.earlier, 'the earlier commit'],
      [tip, `${base} at`],
    ]);
    const comparisons: Comparison[] = [];
    for (const [sha, place] of places) {
      if (!sha || sha === this.sha) continue;
      const checks = await fetchChecks(github, repo, sha).catch(withoutIt);
      if (checks) comparisons.push({ place, checks });
    }
    return comparisons;
  }
}
