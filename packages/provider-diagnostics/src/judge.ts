import { existsSync } from 'node:fs';
import type { ProviderEvent } from '@prebrief/core';
import type { Edit } from '@prebrief/kit/edits';
import { worktreesBelow } from '@prebrief/kit/git';
import { isInside, stampOf } from '@prebrief/kit/paths';
import { type Aged, type Change, withAges } from './ages.js';
import { bytesOf } from './contents.js';
import { asNotChecked, type Diagnostic, type Job, type Kind, NotChecked, type Report, type Scene } from './job.js';
import { copyPlace, treePlace } from './place.js';
import { upgradeIn } from './upgrades.js';

export interface Finding extends Aged {
  tool: string;
  kind: Kind;
}

/** What one job says of the edits. */
export interface Judgement {
  job: Job;
  findings: Finding[];
  /** Why the job gave no verdict, or only part of one. */
  gap?: NotChecked;
  /** Why the earlier content could not be checked. */
  doubt?: NotChecked;
  idle?: boolean;
  /** What its run on the current content started. */
  ran?: readonly Ran[];
}

interface Ran {
  command: string;
  cwd: string;
}

interface Run {
  stamp: string;
  report: Promise<Report>;
}

export const stampOfEdits = (edits: readonly Edit[]): string => edits.map(({ file, stamp }) => file + stamp).join('\n');

/** Runs jobs on the current and the earlier content. All entries share it, so that the same run is made once. */
export class Judge {
  /** By job. `occasion` stays set for a run with new findings or without a verdict, which anything may have cured since. */
  readonly #current = new Map<string, Run & { commands: number; ran: Ran[]; occasion?: string }>();
  readonly #earlier = new Map<string, Run>();
  #turn = -1;
  #replies = 0;
  #commands = 0;

  constructor(private readonly scratch: string) {}

  /** After more work of the agent's, the next stop repeats the runs that were not clean. */
  hear(turn: number, event: ProviderEvent): void {
    if (turn !== this.#turn) for (const runs of [this.#current, this.#earlier]) runs.clear();
    this.#turn = turn;
    if (event.name !== 'PostToolUse') return;
    this.#replies++;
    if (event.tools.some(({ kind }) => kind === 'command')) this.#commands++;
  }

  async judge(job: Job, scene: Scene, stopping: boolean, counts: (each: Diagnostic) => boolean): Promise<Judgement> {
    const judgement = await this.#compare(job, scene, stopping, counts);
    const run = this.#current.get(job.key);
    if (run && !judgement.gap && judgement.findings.every(({ age }) => age === 'older')) run.occasion = undefined;
    return { ...judgement, ran: run?.ran };
  }

  async #compare(job: Job, scene: Scene, stopping: boolean, counts: (each: Diagnostic) => boolean): Promise<Judgement> {
    const own = (found: readonly Aged[]): Finding[] =>
      found.map((each) => ({ ...each, tool: job.tool, kind: each.kind ?? job.kinds[0] }));
    let now: Report;
    try {
      now = await this.#runCurrent(job, scene, stopping);
    } catch (error) {
      const gap = asNotChecked(error);
      const broken = await this.#brokenConfig(job, scene, gap);
      return broken ? { job, findings: own([broken]) } : { job, findings: [], gap };
    }
    const found = outsideWorktrees(distinct(now.found), scene.tree.root).filter(counts);
    // Most edits leave nothing to excuse, and so cost one run.
    if (found.length === 0) return { job, findings: [], gap: now.gap, idle: now.idle };
    const { edits } = scene.tree;
    try {
      const before = distinct((await this.#runEarlier(job, scene, now)).found);
      const findings = own(withAges(before, found, await changesOf(edits, [...before, ...found])));
      // With an error of its own, the turn is itself the reason for the gap.
      const isOwnGap = now.gap?.code === 'checker-stopped' && findings.some(({ age }) => age === 'new');
      const gap = isOwnGap ? undefined : now.gap;
      const upgraded = await upgradeIn(job, edits);
      if (!upgraded) return { job, findings, gap };
      const doubt = new NotChecked(
        `the packages of the earlier ${upgraded} are not installed`,
        "Run the project's own check.",
      );
      return {
        job,
        gap,
        doubt,
        findings: findings.map((each) => (each.age === 'older' ? { ...each, age: 'unknown' } : each)),
      };
    } catch (error) {
      // A new file has no older findings, unless it is an old one under a new name.
      const changes = edits.every(({ file }) => existsSync(file)) ? await changesOf(edits, found).catch(() => []) : [];
      const created = new Set(changes.flatMap(({ file, before }) => (before || job.editedConfig ? [] : file)));
      const aged = withAges([], found, []).map(
        (each): Aged => ({ ...each, age: created.has(each.file) ? 'new' : 'unknown' }),
      );
      return { job, findings: own(aged), gap: now.gap, doubt: asNotChecked(error) };
    }
  }

  #runCurrent(job: Job, { tree, limits }: Scene, stopping: boolean): Promise<Report> {
    const stamp = tree.earlierStamp + stampOfEdits(job.edits);
    const all = stampOfEdits(tree.edits);
    const occasion = `${all}\0${stopping ? this.#replies : ''}`;
    const last = this.#current.get(job.key);
    const stands = last?.occasion === undefined || last.occasion.startsWith(stopping ? occasion : `${all}\0`);
    // A command may have generated or built types in ignored files.
    const isOvertaken = stopping && job.kinds[0] === 'types' && last?.commands !== this.#commands;
    if (last?.stamp === stamp && stands && !isOvertaken) return last.report;
    const ran: Ran[] = [];
    const place = treePlace(tree, this.scratch, { ...limits, onRun: (command, cwd) => ran.push({ command, cwd }) });
    const run = { stamp, occasion, ran, commands: this.#commands, report: job.find(place) };
    this.#current.set(job.key, run);
    run.report.catch(() => limits.signal.aborted && this.#current.delete(job.key));
    return run.report;
  }

  #runEarlier(job: Job, { tree, files, limits }: Scene, now?: Report): Promise<Report> {
    // What the user writes meanwhile belongs to the earlier content too.
    const edited = new Set(tree.edits.map(({ file }) => file));
    const others = files.map((file) => (edited.has(file) ? file : stampOf(file)));
    const stamp = [tree.earlierStamp, job.kinds[0] === 'types' && this.#commands, ...others].join();
    const last = this.#earlier.get(job.key);
    if (last?.stamp === stamp) return last.report;
    const inCopy = (): Promise<Report> =>
      tree.withCopy('earlier', limits, async (copy) => {
        const { found } = await job.find(copyPlace(copy, 'earlier', this.scratch, limits), now);
        // The copy leaves out large ignored folders, whose findings are no newer for that.
        const isLeftOut = ({ file }: Diagnostic): boolean =>
          !edited.has(file) && !existsSync(copy.pathOf(file)) && existsSync(file);
        return { found: [...found, ...(now?.found.filter(isLeftOut) ?? [])] };
      });
    const report = Promise.resolve(job.recall?.(limits, now)).then((recalled) => recalled ?? inCopy());
    this.#earlier.set(job.key, { stamp, report });
    report.catch(() => this.#earlier.delete(job.key));
    return report;
  }

  /** A tool that ran before an edit to its configuration, and now refuses to, was broken by it. */
  async #brokenConfig(job: Job, scene: Scene, { code, said, reason }: NotChecked): Promise<Aged | undefined> {
    if (!job.editedConfig || code !== 'checker-refused') return undefined;
    if (!(await this.#runEarlier(job, scene).catch(() => undefined))) return undefined;
    const message = `${job.tool} ran before the edits, and now fails: ${said || reason}`;
    return { file: job.editedConfig, line: 1, severity: 'error', message, source: '', age: 'new' };
  }
}

/** A file that belongs to several targets or projects is reported by each. */
export const distinct = <T extends Diagnostic>(found: readonly T[]): T[] => [
  ...new Map(
    found.map((each) => [JSON.stringify([each.file, each.line, each.column, each.rule, each.message]), each]),
  ).values(),
];

/** A tool that runs whole may walk into a worktree inside the tree, which is somebody else's work. */
function outsideWorktrees(found: readonly Diagnostic[], root: string): Diagnostic[] {
  const worktrees = found.length > 0 ? worktreesBelow(root) : [];
  return found.filter(({ file }) => !worktrees.some((dir) => isInside(dir, file)));
}

/** Both sides of the edited files that have findings. */
async function changesOf(edits: readonly Edit[], found: readonly Diagnostic[]): Promise<Change[]> {
  const files = new Set(found.map(({ file }) => file));
  const changes: Change[] = [];
  for (const { file, before } of edits) {
    if (files.has(file)) changes.push({ file, before: await before(), after: bytesOf(file) });
  }
  return changes;
}
