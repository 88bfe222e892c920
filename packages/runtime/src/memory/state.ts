import type { JsonObject } from '@prebrief/core';
import { Fault } from '../fault.js';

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
      const message = 'would grow the session state past 1 MB, so its update was refused. Store a path instead.';
      throw new Fault('failed', message);
    }
    this.#value = next;
  }

  increment(key: string, by: number): number {
    const current = (Object.hasOwn(this.#value, key) ? this.#value[key] : undefined) ?? 0;
    if (typeof current !== 'number' || !Number.isFinite(by)) {
      throw new Fault('failed', `can't add to the state key "${key}": its value and the step must be numbers.`);
    }
    this.update({ [key]: current + by });
    return current + by;
  }
}
