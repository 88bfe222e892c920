import type { JsonObject } from '@prebrief/core';

const WINDOW_MS = 10_000;

/**
 * The host runs identical hook commands once. Where two files wire Prebrief in different words, as after an upgrade of
 * only one, each event arrives once for each wording, and all but the first are passed over.
 */
export class Repeats {
  readonly #expected = new Map<string, number>();

  isRepeat(payload: JsonObject, wordings: number): boolean {
    if (wordings < 2) return false;
    const key = JSON.stringify(payload);
    const left = this.#expected.get(key);
    if (left === undefined) setTimeout(() => this.#expected.delete(key), WINDOW_MS).unref();
    this.#expected.set(key, (left || wordings) - 1);
    return Boolean(left);
  }
}
