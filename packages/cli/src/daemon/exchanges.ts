import type { JsonObject } from '@prebrief/core';
import type { Dialog, ShowDialog } from '@prebrief/runtime';
import { STATUS_FAILED } from '../hook/send.js';
import type { Caller } from './http.js';

/** Well under the time that a client waits in silence. */
const HEARTBEAT_MS = 4000;
/** A client that was told to ask again and doesn't has gone. */
const ABANDONED_MS = 20_000;

type Work = (tools: { signal: AbortSignal; show: ShowDialog }) => Promise<object>;

/**
 * One piece of work, spread over as many requests as it takes: the client is told to resume when the work needs a dialog
 * or takes long. So a client can tell a slow provider from a frozen process, and a person may take minutes.
 */
class Exchange {
  readonly #controller = new AbortController();
  #caller: Caller | undefined;
  #queued: { body: object; isLast: boolean; status?: number } | undefined;
  #answer: ((answer: string | undefined) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly id: string,
    private readonly forget: () => void,
  ) {}

  async run(work: Work): Promise<void> {
    const show = (ask: Dialog): Promise<string | undefined> =>
      new Promise((resolve) => {
        if (this.#controller.signal.aborted) return resolve(undefined);
        this.#answer = resolve;
        this.#send({ resume: this.id, ask }, false);
      });
    await work({ signal: this.#controller.signal, show }).then(
      (body) => this.#send(body, true),
      // An empty answer would let a guarded call through.
      () => this.#send({}, true, STATUS_FAILED),
    );
  }

  attend(caller: Caller, answer?: string): void {
    clearTimeout(this.#timer);
    this.#caller = caller;
    caller.onGone(() => this.#abandon());
    const queued = this.#queued;
    this.#queued = undefined;
    if (queued) this.#send(queued.body, queued.isLast, queued.status);
    else {
      this.#timer = setTimeout(() => this.#send({ resume: this.id }, false), HEARTBEAT_MS);
      this.#answer?.(answer);
      this.#answer = undefined;
    }
  }

  #send(body: object, isLast: boolean, status?: number): void {
    const caller = this.#caller;
    this.#caller = undefined;
    if (!caller) {
      this.#queued = { body, isLast, status };
      return;
    }
    clearTimeout(this.#timer);
    caller.reply(body, status);
    if (isLast) this.forget();
    else if (!this.#answer) this.#timer = setTimeout(() => this.#abandon(), ABANDONED_MS);
  }

  #abandon(): void {
    clearTimeout(this.#timer);
    this.#controller.abort();
    this.#answer?.(undefined);
    this.forget();
  }
}

export class Exchanges {
  readonly #open = new Map<string, Exchange>();
  #count = 0;

  begin(caller: Caller, work: Work): Promise<void> {
    const id = `${process.pid}-${this.#count++}`;
    const exchange = new Exchange(id, () => this.#open.delete(id));
    this.#open.set(id, exchange);
    exchange.attend(caller);
    return exchange.run(work);
  }

  /** Answers a request to `/resume`. */
  route({ resume, answer }: JsonObject, caller: Caller): void {
    if (!this.resume(String(resume), caller, answer?.toString())) caller.reply({}, 404);
  }

  resume(id: string, caller: Caller, answer?: string): boolean {
    const exchange = this.#open.get(id);
    exchange?.attend(caller, answer);
    return exchange !== undefined;
  }
}
