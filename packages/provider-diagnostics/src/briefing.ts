import type { ContextBlock, Problem, ProviderContext, ProviderResult } from '@prebrief/core';
import { isInside, realPath, relativePath } from '@prebrief/kit/paths';
import { blocksOn, clip, recovery } from './feedback.js';
import type { Finding, Judgement } from './judge.js';
import { distinct } from './judge.js';
import type { Options } from './options.js';

const placeOf = (dir: string, cwd: string): string => (isInside(cwd, dir) ? relativePath(cwd, dir) || '.' : dir);

/** What one agent is told by one entry during one turn. */
export class Briefing {
  /** By what they say. A block whose findings have only moved stays as it was, and so is not sent again. */
  #told = new Map<string, ContextBlock>();
  #fresh: ContextBlock[] = [];
  /** New findings were told, and no check has since shown that they are gone. */
  #isRed = false;
  #wasLate = false;
  #checks = 0;
  /** The findings of unknown age that the last check had to keep back, because it was a stop's. */
  leftOver: ContextBlock[] = [];

  constructor(private readonly turn: number) {}

  /** For an event without a check. Each result replaces the feedback that stands, so it is given again. */
  standing({ hold }: Options): ProviderResult {
    return hold && this.#fresh.length > 0 ? { decision: 'continue_with_feedback', blocks: this.#fresh } : {};
  }

  answer(judgements: readonly Judgement[], stopping: boolean, context: ProviderContext<Options>): ProviderResult {
    const { options, budget } = context;
    const findings = distinct(judgements.flatMap((each) => each.findings));
    const [before, hadStanding] = [this.#told, options.hold && this.#fresh.length > 0];
    this.#told = new Map();
    this.#checks++;
    const blocksOf = (age: Finding['age']): ContextBlock[] =>
      blocksOn(
        findings.filter((each) => each.age === age),
        realPath(context.projectDir),
        budget,
      ).map((block) => {
        // Only standing feedback is forgotten when it is gone. Any other needs a new id for a relapse to be told.
        const id = options.hold && age === 'new' ? block.id : `${block.id}-${this.turn}-${this.#checks}`;
        const told = before.get(block.id) ?? { ...block, id };
        this.#told.set(block.id, told);
        return told;
      });
    this.#fresh = blocksOf('new');
    const unknown = blocksOf('unknown');

    const gaps = judgements.flatMap(({ gap }) => gap ?? []);
    const isGreen = this.#fresh.length + unknown.length + gaps.length === 0;
    const recovered = this.#isRed && isGreen ? [recovery(stopping)] : [];
    this.#isRed = this.#fresh.length > 0 || (this.#isRed && !isGreen);
    // An unsuccessful run keeps the feedback that stood, and two late ones would pause the entry and blind it to edits.
    const hasFailed =
      !hadStanding &&
      judgements.every(({ gap }) => gap && gap.code !== 'checker-partial' && gap.code !== 'checker-stopped') &&
      !this.#fresh[0];
    const problems = gaps.map(({ code, finding }): Problem => {
      const outcome = code !== 'checker-late' ? 'failed' : this.#wasLate ? undefined : 'late';
      return hasFailed && outcome ? { ...finding, outcome } : finding;
    });
    this.#wasLate ||= problems.some(({ outcome }) => outcome === 'late');

    const notes = judgements.flatMap(({ job, findings, gap, ran = [] }) => {
      const fresh = findings.filter(({ age }) => age === 'new').length;
      const result = gap && findings.length === 0 ? gap.reason : `${findings.length} found, ${fresh} of them new`;
      return [
        ...ran.map(({ command, cwd }) => `Ran in ${placeOf(cwd, realPath(context.cwd))}: ${clip(command, 1000)}`),
        result.startsWith(`${job.tool} `) ? `${result}.` : `${job.tool}: ${result}.`,
      ];
    });
    const standing = this.standing(options);
    // At a stop, whatever reaches the model makes the turn go on.
    this.leftOver = stopping ? unknown.map((block) => ({ ...block, display: 'model' })) : [];
    const blocks = stopping ? (standing.blocks ?? []) : [...this.#fresh, ...unknown];
    return { ...standing, blocks: [...blocks, ...recovered], problems, notes };
  }
}
