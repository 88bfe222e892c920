import type { JsonObject } from '@prebrief/core';
import { defined } from '@prebrief/runtime';
import type { Answer } from './dialect.js';
import { digestOf } from './payload.js';

const MAX_KEPT = 200;

/** The user's wiring, the project's and Claude Code's may each bring the same event. It is handled once. */
export class Once {
  readonly #recent = new Map<string, { wirings: Set<string>; answer: Promise<Answer> }>();

  /** `isFresh` has it handled again, for entries that the first arrival could not run. */
  async share(payload: JsonObject, wiring: string, isFresh: boolean, handle: () => Promise<Answer>): Promise<Answer> {
    // Gemini CLI tells of one end up to three times, each with a time of its own.
    const isEnd = payload.hook_event_name === 'SessionEnd';
    const key = isEnd ? 'end' : digestOf(payload);
    const known = isFresh ? undefined : this.#recent.get(key);
    const isUnique = isEnd || 'timestamp' in payload || 'tool_use_id' in payload;
    if (known && (isUnique || !known.wirings.has(wiring))) {
      known.wirings.add(wiring);
      // Two equal calls of one reply can't be told from one that came twice, so a ruling on a call holds for both.
      const { decision, reason, input } = await known.answer;
      return 'tool_name' in payload ? defined({ decision, reason, input }) : {};
    }
    const answer = handle();
    this.#recent.delete(key);
    this.#recent.set(key, { wirings: new Set([wiring]), answer });
    const [oldest = key] = this.#recent.keys();
    if (this.#recent.size > MAX_KEPT) this.#recent.delete(oldest);
    answer.catch(() => this.#recent.delete(key));
    return answer;
  }
}
