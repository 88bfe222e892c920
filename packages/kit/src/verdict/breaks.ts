import { rmSync, writeFileSync } from 'node:fs';
import { digest, readKept } from '../edits/kept.js';
import type { Aged } from './ages.js';
import { keyOf } from './briefing.js';
import { isBreak, type Judgement } from './judge.js';
import type { FoundCommand } from './tool.js';

/** Hashes of the failures' identities, by command. */
type ByCommand = Record<string, string[]>;

const doubtsKeyOf = (command: FoundCommand): string => `${keyOf(command)}?`;

/**
 * What the agent has broken, or may have, and not yet mended. It is kept in a file, as hashes, so that it outlasts the
 * process.
 */
export class Breaks {
  #now: ByCommand;
  /** As they were when this turn began. Within a turn, each check finds the ages anew. */
  #carried: ByCommand;
  #turnId?: number;

  constructor(private readonly file?: string) {
    this.#now = (file && readKept<ByCommand>(file)) || {};
    this.#carried = this.#now;
  }

  enter(turnId: number): void {
    if (turnId !== this.#turnId) this.#carried = this.#now;
    this.#turnId = turnId;
  }

  has(command: FoundCommand): boolean {
    return keyOf(command) in this.#now;
  }

  wasBroken(command: FoundCommand, identity: string): boolean {
    return this.#carried[keyOf(command)]?.includes(digest(identity)) ?? false;
  }

  wasInDoubt(command: FoundCommand, identity: string): boolean {
    return this.#carried[doubtsKeyOf(command)]?.includes(digest(identity)) ?? false;
  }

  record({ command, outcome, failures, isQuick }: Judgement): void {
    // A run that did not get to every test can't show that one is mended.
    const isWhole = outcome && !outcome.cutShort && !isQuick && failures.every(({ scope }) => scope !== 'file');
    const keep = (key: string, found: readonly Aged[]): void => {
      const { [key]: known = [], ...others } = this.#now;
      const hashes = new Set([...(isWhole ? [] : known), ...found.map(({ identity }) => digest(identity))]);
      this.#now = hashes.size > 0 ? { ...others, [key]: [...hashes] } : others;
    };
    const doubts = failures.filter(({ age, mayBeNew }) => age === 'unknown' && mayBeNew);
    keep(keyOf(command), failures.filter(isBreak));
    keep(doubtsKeyOf(command), doubts);
    if (!this.file) return;
    if (Object.keys(this.#now).length > 0) writeFileSync(this.file, JSON.stringify(this.#now));
    else rmSync(this.file, { force: true });
  }
}
