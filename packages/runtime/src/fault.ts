import type { JsonObject } from '@prebrief/core';

export type FaultOutcome = 'failed' | 'late' | 'misconfigured' | 'not-installed';

/** Why a provider gave no result. The message continues a sentence that starts with the provider's name. */
export class Fault extends Error {
  constructor(
    readonly outcome: FaultOutcome,
    message: string,
    readonly detail: JsonObject = {},
  ) {
    super(message);
  }
}

/** The provider's process ended, or had to be. */
export class Crash extends Fault {
  constructor(message: string) {
    super('failed', message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined);

export const asFault = (error: unknown): Fault =>
  error instanceof Fault ? error : new Fault('failed', `failed: ${messageOf(error).slice(0, 2000)}`);
