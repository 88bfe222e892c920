import { createHash } from 'node:crypto';
import type { ContextBlock, ProviderContext } from '@prebrief/core';

/** What one agent is told only once. A block that was withdrawn on its way, or never sent, doesn't count. */
export class Mentions {
  /** By subject: the id of the block that mentioned it. */
  readonly #blocks = new Map<string, string>();
  #missed = new Set<string>();

  async recall({ holds }: Pick<ProviderContext, 'holds'>): Promise<void> {
    const ids = [...new Set(this.#blocks.values())];
    const isHeld = await Promise.all(ids.map((id) => holds(id)));
    this.#missed = new Set(ids.filter((_, index) => !isHeld[index]));
  }

  /** A block for those of the subjects that are still untold, if any are. */
  once<T>(all: readonly T[], keyOf: (each: T) => string, blockOf: (untold: T[]) => ContextBlock): ContextBlock[] {
    const untold = all.filter((each) => {
      const id = this.#blocks.get(keyOf(each));
      return id === undefined || this.#missed.has(id);
    });
    if (untold.length === 0) return [];
    const id = createHash('sha256').update(untold.map(keyOf).join('\0')).digest('hex').slice(0, 12);
    for (const each of untold) this.#blocks.set(keyOf(each), id);
    this.#missed.delete(id);
    return [{ ...blockOf(untold), id }];
  }
}
