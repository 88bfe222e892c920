import type { JsonObject } from '@prebrief/core';
import { faultOf } from '../problems/fault.js';

const MAX_CHARACTERS = 1024 * 1024;

/** The session state, in memory. An update over the limit is refused whole. */
export class State {
  #value: JsonObject = {};

  get value(): JsonObject {
    return this.#value;
  }

  update(fields: JsonObject): void {
    const next = { ...this.#value, ...fields };
    if (JSON.stringify(next).length > MAX_CHARACTERS) {
      throw faultOf('state-too-large', {});
    }
    this.#value = next;
  }

  increment(key: string, by: number): number {
    const current = (Object.hasOwn(this.#value, key) ? this.#value[key] : undefined) ?? 0;
    if (typeof current !== 'number' || !Number.isFinite(by)) {
      throw faultOf('state-not-a-number', { key });
    }
    this.update({ [key]: current + by });
    return current + by;
  }
}
