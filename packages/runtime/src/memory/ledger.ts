import { createHash } from 'node:crypto';
import type { Block } from '../pipeline/types.js';

export const fingerprint = ({ type, label, content }: Block): string =>
  createHash('sha1')
    .update(JSON.stringify([type, label, content]))
    .digest('base64');

const MAX_FACTS = 5000;

const keyOf = (owner: string, id: string, forModel: boolean): string => JSON.stringify([owner, id, forModel]);
const keyOfBlock = ({ owner, id, display }: Block): string => keyOf(owner, id ?? '', display !== 'user');

/** The blocks with an `id` that one agent holds. */
export class Ledger {
  /** `size` is how much of a shortened block arrived. */
  readonly #held = new Map<string, { fingerprint: string; size: number }>();

  has(owner: string, id: string): boolean {
    return this.#held.has(keyOf(owner, id, true));
  }

  /** Whether the agent has this block unchanged: whole, or at least `size` characters of it. */
  holds(block: Block, size = Number.POSITIVE_INFINITY): boolean {
    const held = block.id === undefined || block.repeat ? undefined : this.#held.get(keyOfBlock(block));
    return held !== undefined && held.size >= size && held.fingerprint === fingerprint(block);
  }

  record(block: Block, size = Number.POSITIVE_INFINITY): void {
    if (block.id === undefined) return;
    this.forget(block);
    this.#held.set(keyOfBlock(block), { fingerprint: fingerprint(block), size });
    for (const oldest of this.#held.keys()) {
      if (this.#held.size <= MAX_FACTS) break;
      this.#held.delete(oldest);
    }
  }

  forget(block: Block): void {
    this.#held.delete(keyOfBlock(block));
  }

  clear(): void {
    this.#held.clear();
  }
}
