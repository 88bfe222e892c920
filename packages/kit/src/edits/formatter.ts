// Formats the edited files at the end of a turn, before any provider checks them. Providers hear
// a stop side by side, so a formatter says in advance, with a file, that it has work to do.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProviderContext } from '@prebrief/core';
import { digest } from '../text/digest.js';
import { keptPath, lockCheckout } from './kept.js';

/** A formatter's entry may have been paused or removed since it announced itself. */
export const LONGEST_WAIT_MS = 30_000;
const POLL_MS = 10;

const folderOf = ({ event, projectDir }: ProviderContext): string =>
  keptPath('formatters', event.sessionId, projectDir);

/** `name` is the provider's. With the options, it tells one entry from the others. */
const announcementOf = (context: ProviderContext, name?: string): string =>
  join(folderOf(context), digest([name, context.options]));

/** Tells the session's other checks that this entry will rewrite files at the next stop. */
export function announceFormatter(context: ProviderContext, name?: string): void {
  mkdirSync(folderOf(context), { recursive: true });
  writeFileSync(announcementOf(context, name), '');
}

const noteFor = (file: string, stamp: string): string => keptPath('formatted', file, stamp);

/** Tells every provider that the next change to this content of a file is the formatter's. */
export const noteFormatted = (file: string, stamp: string): void =>
  writeFileSync(noteFor(file, stamp), '');

export const wasFormatted = (file: string, stamp: string): boolean =>
  existsSync(noteFor(file, stamp));

export const isFormatterDue = (context: ProviderContext): boolean =>
  existsSync(folderOf(context)) && readdirSync(folderOf(context)).length > 0;

/** Runs this entry's own formatter, if it has announced one, and waits for those of the others. */
export async function awaitFormatters(
  context: ProviderContext,
  name: string | undefined,
  formatOwn: () => Promise<void>,
): Promise<void> {
  if (existsSync(announcementOf(context, name))) {
    const unlock = await lockCheckout(context.projectDir, context.signal);
    await formatOwn().finally(() => {
      rmSync(announcementOf(context, name), { force: true });
      unlock();
    });
  }
  const until = Date.now() + LONGEST_WAIT_MS;
  while (isFormatterDue(context) && Date.now() < until) await sleep(POLL_MS);
  rmSync(folderOf(context), { recursive: true, force: true });
}
