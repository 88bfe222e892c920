import type { JsonObject } from '@prebrief/core';

const WINDOW_MS = 10_000;

/**
 * The host runs identical hook commands once. Where Prebrief is wired in several wordings, by spare hooks or after an
 * upgrade of only one file, each event arrives once for each. It is handled once, and each output goes out once.
 */
export class Repeats {
  readonly #open = new Map<string, { awaited: number[]; outputs: Promise<JsonObject[]> }>();

  /** `wired` has the number of each wording's output, in order, and `own` is that of the hook that asks. */
  async share(
    payload: JsonObject,
    wired: readonly number[],
    own: number,
    handle: () => Promise<JsonObject[]>,
  ): Promise<JsonObject> {
    if (!wired.includes(own)) return {};
    if (wired.length === 1) return (await handle())[0] ?? {};
    const key = JSON.stringify(payload);
    const known = this.#open.get(key);
    const event = known?.awaited.includes(own) ? known : { awaited: [...wired], outputs: handle() };
    const forget = (): void => void (this.#open.get(key) === event && this.#open.delete(key));
    const isFirst = event.awaited.filter((each) => each === own).length === wired.filter((each) => each === own).length;
    event.awaited.splice(event.awaited.indexOf(own), 1);
    this.#open.set(key, event);
    if (event.awaited.length === 0) forget();
    try {
      const outputs = await event.outputs;
      setTimeout(forget, WINDOW_MS).unref();
      return (isFirst && outputs[[...new Set(wired)].indexOf(own)]) || {};
    } catch (error) {
      forget();
      throw error;
    }
  }
}
