import { rmSync, writeFileSync } from 'node:fs';
import { readKept } from '../edits/kept.js';
import { digest } from '../text/digest.js';
import { type Aged, isBreak } from './ages.js';
import type { Described } from './failure.js';
import type { Outcome } from './outcome.js';
import type { FoundCommand } from './tool.js';

/** Hashes of the failures' identities, by the id of their command. */
type ByCommand = Record<string, string[]>;

/** What one check of a command has found. */
interface Checked {
  command: FoundCommand;
  outcome?: Outcome;
  failures: readonly Aged[];
  isQuick?: boolean;
}

/** Failures that the agent may or may not have caused are kept under the id with this ending. */
const IN_DOUBT = '?';

/**
 * What the agent has broken, or may have, and not yet mended. It is kept in a file, as hashes, so
 * that it outlasts the process.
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
    return command.id in this.#now;
  }

  wasBroken(command: FoundCommand, failure: Described): boolean {
    return this.#wasKept(command.id, failure);
  }

  wasInDoubt(command: FoundCommand, failure: Described): boolean {
    return this.#wasKept(command.id + IN_DOUBT, failure);
  }

  /**
   * A workspace's command and a member's may find the same failure. So one that has a file is
   * looked up under every command, and any other only under its own.
   */
  #wasKept(key: string, { identity, file, group, scope }: Described): boolean {
    const isKnownByFile = Boolean(file) && !group && scope !== 'run';
    const isAlike = (other: string): boolean => other.endsWith(IN_DOUBT) === key.endsWith(IN_DOUBT);
    const keys = isKnownByFile ? Object.keys(this.#carried).filter(isAlike) : [key];
    return keys.some((each) => this.#carried[each]?.includes(digest(identity)));
  }

  record({ command, outcome, failures, isQuick }: Checked): void {
    // A run that did not get to every test can't show that one is mended.
    const isWhole =
      outcome && !outcome.cutShort && !isQuick && failures.every(({ scope }) => scope !== 'file');
    const keep = (key: string, found: readonly Aged[]): void => {
      const { [key]: known = [], ...others } = this.#now;
      const hashes = new Set([
        ...(isWhole ? [] : known),
        ...found.map(({ identity }) => digest(identity)),
      ]);
      this.#now = hashes.size > 0 ? { ...others, [key]: [...hashes] } : others;
    };
    const doubts = failures.filter(({ age, mayBeNew }) => age === 'unknown' && mayBeNew);
    keep(command.id, failures.filter(isBreak));
    keep(command.id + IN_DOUBT, doubts);
    if (!this.file) return;
    if (Object.keys(this.#now).length > 0) writeFileSync(this.file, JSON.stringify(this.#now));
    else rmSync(this.file, { force: true });
  }
}
