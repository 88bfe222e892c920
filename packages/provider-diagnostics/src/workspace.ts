import { createHash } from 'node:crypto';
import type { Problem } from '@prebrief/core';
import type { Repository } from '@prebrief/kit/git';
import { type Baseline, MOST_CHANGED_FILES } from './baseline.js';
import { introduced, type Located } from './introduced.js';
import { type Diagnostic, type Edit, type Job, type Limits, TimedOut } from './job.js';
import { planJobs, type Setting } from './plan.js';

export interface Introduced extends Located {
  tool: string;
}

export interface Verdict {
  findings: Introduced[];
  problems: Problem[];
  notes: string[];
}

function digest(edits: readonly Edit[], side: 'before' | 'after'): string {
  const hash = createHash('sha256');
  for (const edit of edits) hash.update(`${edit.file}\0${edit[side]?.length}\0`).update(edit[side] ?? '');
  return hash.digest('hex');
}

const digestBoth = (edits: readonly Edit[]): string => digest(edits, 'before') + digest(edits, 'after');

/** One working tree during one turn. */
export class Workspace {
  readonly baseline: Baseline;
  /** The last verdict, which stands until the next check. */
  verdict: Verdict = { findings: [], problems: [], notes: [] };
  readonly #setting: Setting;
  readonly #verdicts = new Map<string, { own: string; all: string; verdict: Verdict }>();
  readonly #earlier = new Map<string, { digest: string; found: Diagnostic[] }>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(baseline: Baseline, setting: Setting) {
    this.baseline = baseline;
    this.#setting = setting;
  }

  /** Runs the tools whose files have changed. `confirm` also runs those with findings: an install may have cured them. */
  check(repository: Repository | undefined, limits: Limits, confirm: boolean): Promise<void> {
    const done = this.#queue.then(async () => {
      const { edits, flooded } = await this.baseline.edits(repository);
      const jobs = planJobs(edits, this.#setting);
      const verdicts = await Promise.all(jobs.map((job) => this.#verdictOf(job, edits, limits, confirm)));
      const flood = `More than ${MOST_CHANGED_FILES} files changed in this turn, so diagnostics checked only those written with an edit tool. Run the linters to check the rest.`;
      this.verdict = {
        findings: verdicts.flatMap(({ findings }) => findings),
        problems: [...verdicts.flatMap(({ problems }) => problems), ...(flooded ? [{ message: flood }] : [])],
        notes:
          jobs.length > 0
            ? verdicts.flatMap(({ notes }) => notes)
            : [`Changed files: ${edits.length}. Nothing to run.`],
      };
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #verdictOf(job: Job, edits: readonly Edit[], limits: Limits, confirm: boolean): Promise<Verdict> {
    const key = `${job.tool} ${job.dir}`;
    const [own, all] = [digestBoth(job.edits), digestBoth(edits)];
    const last = this.#verdicts.get(key);
    if (last?.own === own) {
      const { findings, problems } = last.verdict;
      // Any other file may be the configuration that was at fault.
      const mayBeCured =
        findings.length + problems.length > 0 && (last.all !== all || (confirm && findings.length > 0));
      if (!mayBeCured) return last.verdict;
    }
    const verdict = await this.#run(key, job, edits, limits).catch((error: unknown): Verdict => {
      const message = error instanceof Error ? error.message : String(error);
      return {
        findings: [],
        problems: [{ message, outcome: error instanceof TimedOut ? 'late' : 'failed' }],
        notes: [],
      };
    });
    this.#verdicts.set(key, { own, all, verdict });
    return verdict;
  }

  async #run(key: string, job: Job, edits: readonly Edit[], limits: Limits): Promise<Verdict> {
    const counts = ({ severity }: Diagnostic): boolean =>
      severity === 'error' || this.#setting.options.severity === 'warning';
    const now = (await job.findNow(limits)).filter(counts);
    // Most edits leave nothing to excuse, and so cost one run.
    const before = now.length > 0 ? await this.#findBefore(key, job, edits, limits) : [];
    const findings = introduced(before, now, edits).map((each) => ({ ...each, tool: job.tool }));
    return {
      findings,
      problems: [],
      notes: [`${job.tool} in ${job.dir}: ${now.length} found, ${findings.length} of them new.`],
    };
  }

  async #findBefore(key: string, job: Job, edits: readonly Edit[], limits: Limits): Promise<Diagnostic[]> {
    const last = this.#earlier.get(key);
    const current = digest(edits, 'before');
    const found = last?.digest === current ? last.found : await job.findBefore(limits);
    this.#earlier.set(key, { digest: current, found });
    return found;
  }
}
