import type { AnyEvent } from '@prebrief/core';
import { digest } from '@prebrief/kit/text';
import { keepRecent } from '../keep-recent.js';
import { elementsIn } from '../pipeline/render-model.js';
import { type Block, isForModel } from '../pipeline/types.js';

/** The model gets each ref, and base64 says in fewer characters what hexadecimal digits do. */
const denseDigest = (value: unknown): string =>
  Buffer.from(digest(value), 'hex').toString('base64url');

/** The same for blocks that say the same. */
export const fingerprint = ({ type, label, content }: Block): string =>
  denseDigest([type, label, content]);

const MAX_FACTS = 5000;
/** A key must differ from those of all other facts, and a version only from the one before it. */
const KEY_LENGTH = 5;
const VERSION_LENGTH = 4;
const WHOLE = Infinity;

const keyOf = (owner: string, id: string): string => denseDigest([owner, id]).slice(0, KEY_LENGTH);
/** What only the user was shown is kept apart, under a longer key. */
const keyOfBlock = ({ owner, id, display }: Block): string =>
  keyOf(owner, id ?? '') + (display === 'user' ? ' shown' : '');
const versionOf = (block: Block): string => fingerprint(block).slice(0, VERSION_LENGTH);

/** The facts that one agent holds, so that none is sent twice. A fact is a block with an `id`. */
export class Ledger {
  /** `size` is how much of a shortened block arrived. */
  readonly #held = new Map<string, { version: string; size: number }>();
  /**
   * What this process last did with a fact. A forgotten one is outdated, though the conversation
   * still has it.
   */
  readonly #latest = new Map<string, 'sent' | 'forgotten'>();
  /** How often the conversation had each version of a fact, when it was last read. */
  readonly #times = new Map<string, number>();
  /**
   * The facts that were given at the session's latest start. When the user rewinds the
   * conversation, no new start follows, so they are given again from here.
   */
  readonly #opening = new Map<string, Block>();

  /**
   * Names a fact and its version inside the conversation, so that any process can read the ledger
   * back from there. A version that returns is numbered, because a host may drop context that
   * equals an earlier one.
   */
  refOf(block: Block): string | undefined {
    if (block.id === undefined) return undefined;
    const ref = keyOf(block.owner, block.id) + versionOf(block);
    return `${ref}${this.#times.get(ref) ?? ''}`;
  }

  has(owner: string, id: string): boolean {
    return this.#held.has(keyOf(owner, id));
  }

  /** Whether the agent has this block unchanged: whole, or at least `size` characters of it. */
  holds(block: Block, size = WHOLE): boolean {
    if (block.id === undefined || block.repeat) return false;
    const held = this.#held.get(keyOfBlock(block));
    return held !== undefined && held.size >= size && held.version === versionOf(block);
  }

  /** Whether this process sent it, as opposed to finding it in the conversation. */
  hasSent(block: Block): boolean {
    return this.#latest.get(keyOfBlock(block)) === 'sent';
  }

  /**
   * Whether the conversation has no part of this block, and the block was not forgotten on purpose.
   */
  misses(block: Block): boolean {
    return (
      block.id !== undefined &&
      this.#latest.get(keyOfBlock(block)) !== 'forgotten' &&
      !this.holds(block, 0)
    );
  }

  record(block: Block, size = WHOLE): void {
    if (block.id === undefined) return;
    keepRecent(this.#held, keyOfBlock(block), { version: versionOf(block), size }, MAX_FACTS);
    keepRecent(this.#latest, keyOfBlock(block), 'sent', MAX_FACTS);
  }

  forget(block: Block): void {
    if (block.id === undefined) return;
    this.#held.delete(keyOfBlock(block));
    keepRecent(this.#latest, keyOfBlock(block), 'forgotten', MAX_FACTS);
  }

  /** Call it after an event's delivery. A fact that a later event changes is not the start's. */
  noteOpening({ name }: AnyEvent, blocks: readonly Block[]): void {
    const isStart = name === 'SessionStart';
    if (isStart) this.#opening.clear();
    for (const block of blocks) {
      if (block.id === undefined || !isForModel(block)) continue;
      const key = keyOfBlock(block);
      if (isStart && this.holds(block, 0)) this.#opening.set(key, block);
      const kept = this.#opening.get(key);
      if (kept && fingerprint(kept) !== fingerprint(block)) this.#opening.delete(key);
    }
  }

  /** The start's facts that the conversation no longer has, unless a `newer` block replaces one. */
  lostOpening(newer: readonly Block[]): Block[] {
    const isReplaced = ({ owner, id }: Block): boolean =>
      newer.some((block) => block.owner === owner && block.id === id);
    return [...this.#opening.values()].filter((block) => !isReplaced(block) && this.misses(block));
  }

  /** Rebuilds the ledger from the conversation's text. What only the user was shown is kept. */
  follow(context: readonly string[], sizeOf: (text: string) => number): void {
    for (const key of this.#held.keys()) if (key.length === KEY_LENGTH) this.#held.delete(key);
    this.#times.clear();
    for (const { ref, text, isShortened } of context.flatMap(elementsIn)) {
      if (!ref) continue;
      const key = ref.slice(0, KEY_LENGTH);
      const version = ref.slice(KEY_LENGTH, KEY_LENGTH + VERSION_LENGTH);
      this.#times.set(key + version, (this.#times.get(key + version) ?? 0) + 1);
      if (this.#latest.get(key) === 'forgotten') continue;
      // `deliver` counts each block with the line break after it.
      const size = isShortened ? sizeOf(text) + 1 : WHOLE;
      keepRecent(this.#held, key, { version, size }, MAX_FACTS);
    }
  }

  clear(): void {
    this.#held.clear();
  }
}
