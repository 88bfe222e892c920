import { isAlive } from '@prebrief/kit/process';

const IDLE_MS = 10 * 60_000;

/** Tells when a session is over that never said so: when its host has gone, or after ten idle minutes if none is known. */
export class Lifetime {
  readonly #hosts = new Set<number>();
  #idleUntil = Date.now() + IDLE_MS;

  /** The pid of its host, while that lives. */
  get host(): number | undefined {
    return [...this.#hosts].find(isAlive);
  }

  /** A resumed session may have a new host. */
  touch(hostPid: number | undefined): void {
    this.#idleUntil = Date.now() + IDLE_MS;
    if (hostPid) this.#hosts.add(hostPid);
  }

  isOver(isBusy: boolean): boolean {
    if (this.#hosts.size > 0) return this.host === undefined;
    return !isBusy && Date.now() > this.#idleUntil;
  }
}
