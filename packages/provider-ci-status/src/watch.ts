import type { CheckContext, Problem } from '@prebrief/core';
import { Connections, type Environments, HttpFailure, type Run } from '@prebrief/kit/http';
import { type Checkout, readCheckout } from './branch.js';
import { type Lookup, lookUp } from './status.js';

type Setting = Environments & Pick<CheckContext<{ refreshSeconds: number }>, 'cwd' | 'options'>;

export interface Reading extends Lookup {
  problem?: Problem;
}

const BACKGROUND_LIMIT_MS = 20_000;
/** Polling stops this long after the last event. */
const IDLE_MS = 30 * 60_000;
/** GitHub allows 60 requests an hour without a token, and a refresh takes four or more. */
const SELDOM_MS = 10 * 60_000;

/** Keeps one working tree's status fresh while the session is in use. */
export class Watch {
  private readonly connections = new Connections();
  private readonly closed = new AbortController();
  private latest: { branch: string; at: number; reading: Reading } | undefined;
  private running: { branch: string } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private lastEvent = 0;

  constructor(private setting: Setting) {}

  /** What is known about the branch. It waits for a refresh that is due only if given a `run` to wait within. */
  async read(setting: Setting, checkout: Checkout, run?: Run): Promise<Reading | undefined> {
    this.setting = setting;
    this.lastEvent = Date.now();
    const known = (): Reading | undefined =>
      this.latest?.branch === checkout.branch ? this.latest.reading : undefined;
    const isDue = !known() || Date.now() - (this.latest?.at ?? 0) >= this.interval() || (run && known()?.problem);
    if (isDue && this.running?.branch !== checkout.branch) {
      if (run) await this.refresh(checkout, run);
      else void this.refreshInBackground();
    }
    return known();
  }

  close(): void {
    this.closed.abort();
    clearTimeout(this.timer);
    this.connections.close();
  }

  private interval(): number {
    return Math.max(this.setting.options.refreshSeconds * 1000, this.latest?.reading.seldom ? SELDOM_MS : 0);
  }

  /** It reads the checkout anew: the event's own is bound to the event's signal. */
  private async refreshInBackground(): Promise<void> {
    const { cwd, env } = this.setting;
    const { signal } = this.closed;
    // If git fails, the next event meets the same error and reports it.
    const checkout = await readCheckout({ cwd, env, signal }).catch(() => undefined);
    if (!checkout || this.running?.branch === checkout.branch) return;
    await this.refresh(checkout, { deadline: Date.now() + BACKGROUND_LIMIT_MS, signal });
  }

  private async refresh(checkout: Checkout, run: Run): Promise<void> {
    const { env, userEnv } = this.setting;
    const running = { branch: checkout.branch };
    this.running = running;
    clearTimeout(this.timer);
    const reading = await lookUp(checkout, { env, userEnv, connections: this.connections, run }).catch(
      (error: unknown): Reading => ({
        seldom: this.latest?.reading.seldom || (error instanceof HttpFailure && error.kind === 'not-found'),
        problem:
          error instanceof HttpFailure
            ? error.problem
            : { code: 'ci-lookup-failed', message: String(error), outcome: 'failed' },
      }),
    );
    if (this.running !== running || this.closed.signal.aborted) return;
    this.running = undefined;
    this.latest = { branch: checkout.branch, at: Date.now(), reading };
    if (Date.now() - this.lastEvent > IDLE_MS) return;
    this.timer = setTimeout(() => this.refreshInBackground(), this.interval()).unref();
  }
}
