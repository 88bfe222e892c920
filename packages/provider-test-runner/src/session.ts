import type { ContextBlock, ProviderContext } from '@prebrief/core';
import type { EditedTree } from '@prebrief/kit/edits';
import { Mentions } from './mentions.js';
import type { Options } from './options.js';
import type { Gap } from './plan.js';
import { type Memory, Scoreboard } from './scoreboard.js';
import { WarmPool } from './vitest/warm-pool.js';

/** What a turn has found in one working tree. */
export interface TreeState {
  earlierStamp: string;
  /** Every file that was edited, also one that is as it was again, with its stamp when it was last planned for. */
  seen: Map<string, string | undefined>;
  /** By suite. */
  boards: Map<string, Scoreboard>;
  gaps: Gap[];
}

/** Shared by all entries, so that two which make the same run make it once. */
export class Session {
  readonly pool = new WarmPool();
  /** Counts the agents' shell commands, any of which may install or start what the tests lacked. */
  commands = 0;
  /** What the end of a turn found that was not worth holding it for. It comes with the next prompt. */
  leftOver: ContextBlock[] = [];
  readonly #trees = new Map<string, TreeState>();
  readonly #memories = new Map<string, Memory>();
  readonly #mentions = new Map<string, Mentions>();
  #last: Promise<unknown> = Promise.resolve();

  /** Runs `work` after the work before it: two runs at once would fight over ports, databases and the warm process. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  /** It starts afresh with each turn, and after a checkout or pull. */
  stateOf({ root, earlierStamp }: EditedTree, { command, report }: Options): TreeState {
    const key = JSON.stringify([root, command, report]);
    const known = this.#trees.get(key);
    const state =
      known?.earlierStamp === earlierStamp ? known : { earlierStamp, seen: new Map(), boards: new Map(), gaps: [] };
    this.#trees.set(key, state);
    return state;
  }

  boardOf({ boards }: TreeState, suite: string): Scoreboard {
    const memory = this.#memories.get(suite) ?? { red: new Map(), tooSlow: new Set() };
    const board = boards.get(suite) ?? new Scoreboard(memory);
    this.#memories.set(suite, memory);
    boards.set(suite, board);
    return board;
  }

  mentionsTo(agent: string): Mentions {
    const mentions = this.#mentions.get(agent) ?? new Mentions();
    this.#mentions.set(agent, mentions);
    return mentions;
  }
}

export const openSession = ({ keep }: ProviderContext<Options>): Promise<Session> =>
  keep(
    'session',
    () => new Session(),
    (session) => session.inTurn(() => session.pool.close()),
  );
