import type { Status } from '@prebrief/core';
import type { Redact } from '../pipeline/redact.js';
import type { Run } from '../pipeline/types.js';
import type { Entry } from '../settings/schema.js';
import { oneLine } from '../text.js';

/** The latest status of each entry. */
export class Statuses {
  readonly #byEntry = new Map<string, Status>();

  of({ key }: Entry): Status | undefined {
    return this.#byEntry.get(key);
  }

  note({ entry, result: { status } }: Run, redact: Redact): void {
    if (status === null) this.#byEntry.delete(entry.key);
    else if (status) this.#byEntry.set(entry.key, { ...status, summary: oneLine(redact(status.summary), 200) });
  }

  /** Clears those in that state: of one entry, or of all. */
  clear(state: Status['state'], entry?: Entry): void {
    for (const [key, status] of this.#byEntry)
      if (status.state === state && key === (entry?.key ?? key)) this.#byEntry.delete(key);
  }
}
