import { lstatSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '@prebrief/kit/process';

const CHECK_MS = 1000;
const IDLE_MS = 10 * 60_000;
/** The client that started the process sends its event at once, unless it was ended first. */
const UNUSED_MS = 10_000;
/** A repeated end that found no process would start one, and be handled again. */
const REPEATS_MS = 5000;

/** Decides when the session process ends: with its host, after ten idle minutes if it has none, or when replaced. */
export class Lifetime {
  readonly #hosts = new Set<number>();
  readonly #identity: string | undefined;
  readonly #check: NodeJS.Timeout;
  #idleUntil = Date.now() + UNUSED_MS;
  #ending = false;
  #awaitsRepeats = false;

  constructor(
    private readonly socket: string,
    hostPid: number | undefined,
    private readonly isBusy: () => boolean,
    private readonly cleanUp: () => Promise<void>,
  ) {
    if (hostPid) this.#hosts.add(hostPid);
    this.#identity = this.#socketIdentity();
    this.#check = setInterval(() => this.#isOver() && this.end(), CHECK_MS);
  }

  get ending(): boolean {
    return this.#ending;
  }

  /** The session has ended, and the process stays only to answer repeats of that. */
  get awaitsRepeats(): boolean {
    return this.#awaitsRepeats;
  }

  /** A resumed session may have a new host. */
  touch(hostPid: number | undefined): void {
    this.#idleUntil = Date.now() + IDLE_MS;
    if (hostPid) this.#hosts.add(hostPid);
  }

  /** Gives up the socket at once, so that a successor can take it, then lets `draining` and the clean-up finish. */
  async end(draining?: Promise<unknown>): Promise<void> {
    if (this.#ending) return;
    this.#ending = true;
    if (this.#identity && this.#identity === this.#socketIdentity()) rmSync(this.socket, { force: true });
    // The reply that is being written goes out first.
    await Promise.all([draining, sleep(20)]);
    await this.cleanUp().finally(() => process.exit());
  }

  /** Lets the session's last event finish, even if the host doesn't wait for it. */
  endAfter(lastEvent: Promise<void>, mayRepeat = false): void {
    clearInterval(this.#check);
    this.#awaitsRepeats = mayRepeat;
    void Promise.all([lastEvent, mayRepeat && sleep(REPEATS_MS)]).then(() => this.end());
  }

  /** While the host lives, the socket is left behind: it tells the next event that state was lost. */
  onSignal(): void {
    if (!this.#awaitsRepeats && [...this.#hosts].some(isAlive)) process.exit();
    void this.end();
  }

  #isOver(): boolean {
    if (this.#identity !== this.#socketIdentity()) return true;
    if (this.#hosts.size > 0) return ![...this.#hosts].some(isAlive);
    return !this.isBusy() && Date.now() > this.#idleUntil;
  }

  #socketIdentity(): string | undefined {
    // Looking at a named pipe would connect to it.
    if (process.platform === 'win32') return undefined;
    try {
      const stats = lstatSync(this.socket, { throwIfNoEntry: false });
      return stats && `${stats.ino}:${stats.birthtimeMs}`;
    } catch {
      return undefined;
    }
  }
}
