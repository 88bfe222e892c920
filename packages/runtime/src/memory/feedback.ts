import type { Prepared } from '../pipeline/prepare.js';
import { type Element, elementsIn } from '../pipeline/render-model.js';
import { type Block, isForModel, stamped } from '../pipeline/types.js';
import type { Entry } from '../settings/schema.js';
import { listWithin, oneLine } from '../text.js';
import { fingerprint, type Ledger } from './ledger.js';
import type { Marks } from './marks.js';

/** Something new at each stop could otherwise keep a turn going for ever. */
const MAX_HOLDS_PER_TURN = 3;

interface Standing {
  block: Block;
  /** Its `id`, or else its content. */
  identity: string;
  /** Lower for feedback that began to stand earlier. */
  since: number;
  /** The turn was already held for it. */
  held: boolean;
  /** The text that the model last got of it. A mark on the disk stands for that text. */
  told?: string;
  /** It comes from an earlier process, and no run clears it until the model has had it again. */
  isPinned?: boolean;
}

/**
 * One agent's standing feedback, which is feedback that no later run of its entry has cleared. It
 * holds the end of a turn once, so that the agent deals with it.
 */
export class Feedback {
  readonly #standing = new Map<string, Standing[]>();
  /** The keys of the entries, and the fingerprints of the blocks, that have held this turn. */
  readonly #spent = new Set<string | undefined>();
  #holds = 0;
  #count = 0;
  #hasInherited = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly marks?: Marks,
  ) {}

  /**
   * Takes up, from the conversation, what stood when an earlier process ended. A provider that
   * tracks edits may know nothing of that, so its silence must not clear it.
   */
  inherit(prepared: readonly Prepared[], context: readonly string[]): void {
    if (this.#hasInherited || !this.marks) return;
    this.#hasInherited = true;
    const elements = context.flatMap(elementsIn);
    for (const { entry, provider } of prepared) {
      if (this.#standing.has(entry.key)) continue;
      const found = this.marks.among(entry.key, elements).map((element) => ({
        block: inheritedBlock(element, entry),
        identity: element.text,
        since: 0,
        held: true,
        told: element.text,
        isPinned: provider?.traits.tracksEdits,
      }));
      this.#set(entry.key, found);
    }
  }

  /**
   * Sets an entry's standing feedback. What no longer stands leaves the ledger, so that a relapse
   * is told.
   */
  replace(entryKey: string, blocks: readonly Block[]): void {
    const before = new Map(this.#standing.get(entryKey)?.map((each) => [each.identity, each]));
    const now = blocks.map((block) => {
      const identity = block.id ?? fingerprint(block);
      const { held = false, told, since = ++this.#count } = before.get(identity) ?? {};
      // Feedback without an id is new each time that it is given.
      return { block, identity, since, held: block.id !== undefined && held, told };
    });
    for (const { identity, block } of now) {
      const stoodBefore = before.delete(identity);
      // Feedback that only an earlier process told may have been mended since, so it is told again.
      if (!stoodBefore && !this.ledger.hasSent(block)) this.ledger.forget(block);
    }
    // What is left in `before` was not given again.
    for (const { block, told, isPinned } of before.values()) {
      this.ledger.forget(block);
      if (told && !isPinned) this.marks?.remove(entryKey, told);
    }
    this.#set(entryKey, [...now, ...[...before.values()].filter(({ isPinned }) => isPinned)]);
  }

  /**
   * Whether another entry gave feedback with the same `shared:` id first. Only that one tells it.
   */
  isEcho({ id, entryKey }: Block, entryKeys: readonly string[]): boolean {
    if (!id?.startsWith('shared:')) return false;
    const same = this.#of(entryKeys).filter(({ identity }) => identity === id);
    const [first] = same.sort((a, b) => a.since - b.since);
    return first !== undefined && first.block.entryKey !== entryKey;
  }

  /** All that stands, for a conversation that may have lost it. */
  again(entryKeys: readonly string[]): Block[] {
    return this.#toTell(entryKeys).map((standing) => {
      this.ledger.forget(standing.block);
      standing.isPinned = false;
      return standing.block;
    });
  }

  /** What stands and is no longer in the conversation. */
  lost(entryKeys: readonly string[]): Block[] {
    return this.#toTell(entryKeys).flatMap(({ block }) => (this.ledger.misses(block) ? block : []));
  }

  /**
   * The blocks to give at a stop, of the standing feedback and of `others`. Whatever reaches the
   * model there holds the turn, so each block does so once. `continued` is the stop event's.
   */
  atStop(continued: boolean, entryKeys: readonly string[], others: readonly Block[]): Block[] {
    if (!continued) {
      this.#spent.clear();
      this.#holds = 0;
    }
    // Without ids, one failure can't be told from the next, so such an entry holds a turn once.
    const due = this.#toTell(entryKeys).filter(
      ({ held, block }) => !held && (block.id !== undefined || !this.#spent.has(block.entryKey)),
    );
    const fresh = others.filter(
      (block) => !isForModel(block) || !this.#spent.has(fingerprint(block)),
    );
    const wouldHold = due.length > 0 || fresh.some(isForModel);
    if (wouldHold) this.#holds++;
    if (wouldHold && this.#holds > MAX_HOLDS_PER_TURN)
      return fresh.filter((block) => !isForModel(block));
    for (const standing of due) {
      standing.held = true;
      this.#spent.add(standing.block.entryKey);
    }
    for (const block of fresh) this.#spent.add(fingerprint(block));

    const blocks = due.map(({ block }) => block);
    // Of equal blocks from several entries, the ledger has only the first.
    const inLedger = new Set(blocks.filter((block) => this.ledger.holds(block)).map(fingerprint));
    const known = blocks.filter((block) => inLedger.has(fingerprint(block)));
    const unknown = blocks
      .filter((block) => !known.includes(block))
      .map((block) => ({ ...block, repeat: true }));
    return [...(known.length > 0 ? [reminderOf(known)] : []), ...unknown, ...fresh];
  }

  #of(entryKeys: readonly string[]): Standing[] {
    return entryKeys.flatMap((key) => this.#standing.get(key) ?? []);
  }

  #toTell(entryKeys: readonly string[]): Standing[] {
    return this.#of(entryKeys).filter(({ block }) => !this.isEcho(block, entryKeys));
  }

  #set(entryKey: string, all: Standing[]): void {
    for (const standing of all) {
      standing.block.delivered = (element) => {
        if (standing.told) this.marks?.remove(entryKey, standing.told);
        if (element) this.marks?.add(entryKey, element);
        standing.told = element;
      };
    }
    if (all.length > 0) this.#standing.set(entryKey, all);
    else this.#standing.delete(entryKey);
  }
}

const inheritedBlock = ({ label, content, untrusted }: Element, entry: Entry): Block =>
  stamped({ type: 'feedback', label, content, untrusted, inherited: true }, entry);

/** Names feedback that the model already has in full. */
function reminderOf(blocks: readonly Block[]): Block {
  // The reminder is in Prebrief's own voice, so it must not quote a third party's text.
  const names = blocks.map(({ summary, label, untrusted }) =>
    oneLine(untrusted ? label : (summary ?? label), 160),
  );
  const sources = blocks.map(({ source }) => source);
  return stamped({
    source: listWithin(sources, 100),
    type: 'feedback_reminder',
    label: 'Still unresolved',
    priority: 'high',
    summary: listWithin(names, 160),
    content: `Fix this, or tell the user why it stays:\n- ${listWithin(names, 600, '\n- ')}`,
  });
}
