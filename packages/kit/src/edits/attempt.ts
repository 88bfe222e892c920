// What a provider hands to `turn.check`, and what it gets for each try.
import type { ProviderResult } from '@prebrief/core';
import type { Limits } from './copy.js';
import type { View } from './tracker.js';
import type { EditedTree, TreeView } from './view.js';

/**
 * One try at a check, on one content. Its `signal` aborts when a later edit or a command of the
 * agent's outdates it.
 */
export interface Attempt extends Limits {
  trees: readonly EditedTree[];
  /**
   * Says that these edits were checked. Edits that were not, as after an interruption, go on into
   * the next turn.
   */
  markChecked(): void;
  /**
   * Rejects if the content has changed since the attempt began. Call it before you remember what a
   * run found.
   */
  confirm(): Promise<void>;
}

/** An attempt as the engine gets it. */
export interface OwnAttempt extends Attempt {
  turnId: number;
  trees: readonly TreeView[];
  /** `confirm`, which also gives the turn as the run has left it. */
  settle(): Promise<View>;
}

/** A check of the turn's edits that may take longer than an edit should wait. */
export interface Check<Given extends Attempt = Attempt> {
  /** What runs, in the plural: `the tests`. */
  subject: string;
  /** How long an edit waits. A stop, and `prebrief check`, wait until the deadline. */
  waitMs: number;
  /** Whether this event asks for a run. */
  isDue: boolean;
  /**
   * The end of the turn doesn't wait, and the user is told the result when it comes. Default:
   * `false`. Since 1.2.
   */
  outlastsTurn?: boolean;
  /**
   * The edited files that it doesn't depend on, and whose edits therefore outdate no run. Default:
   * none.
   */
  unrelated?(tree: EditedTree): readonly string[] | Promise<readonly string[]>;
  /**
   * The feedback that stands, for an event that has no newer answer. Its `status` is shown until
   * the present content has one of its own.
   */
  standing(): ProviderResult;
  /** Its `verdicts` make the status, and at the end of the turn the receipt. */
  run(attempt: Given): Promise<ProviderResult>;
}
