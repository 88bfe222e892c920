import type { CheckContext } from '@prebrief/core';

export interface Diagnostic {
  /** Absolute, or in a report, relative to where the tool ran. */
  file: string;
  line: number;
  column?: number;
  severity: 'error' | 'warning';
  rule?: string;
  message: string;
}

/** A changed file. A side is absent when the file didn't or doesn't exist. */
export interface Edit {
  file: string;
  before?: Buffer;
  after?: Buffer;
}

export type Limits = Pick<CheckContext, 'env' | 'signal' | 'deadline'>;

/** One tool with one configuration, and the edits that concern it. Both functions throw if the tool gives no verdict. */
export interface Job {
  tool: string;
  dir: string;
  edits: readonly Edit[];
  findNow(limits: Limits): Promise<Diagnostic[]>;
  findBefore(limits: Limits): Promise<Diagnostic[]>;
}

export class TimedOut extends Error {
  constructor(tool: string) {
    super(`${tool} did not finish in time. Raise "timeoutMs" of the diagnostics entry, or narrow its "tools".`);
  }
}
