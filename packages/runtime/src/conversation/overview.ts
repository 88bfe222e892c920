import { createHash } from 'node:crypto';
import type { HookEventName, Status } from '@prebrief/core';
import type { EntryHistory, History } from '../memory/history.js';
import type { Pause, Pauses } from '../memory/pauses.js';
import { canDeny } from '../pipeline/guards.js';
import type { Prepared } from '../pipeline/prepare.js';
import type { Redact } from '../pipeline/redact.js';
import { faultProblem } from '../problems/fault.js';
import { type KnownProblem, problemJson } from '../problems/problem.js';
import type { Entry } from '../settings/schema.js';
import { oneLine } from '../text.js';
import type { SessionNews } from './news.js';

interface EntryOverview extends EntryHistory {
  /** The same for as long as the entry says the same. */
  id: string;
  provider: string;
  event: HookEventName;
  /** A `guard` can't be paused. */
  pause?: Pause | 'guard';
  status?: Status;
  /** It has pushed news that the model has not got yet. */
  isWaiting: boolean;
}

/** A session as its user may see it. */
export interface Overview {
  entries: EntryOverview[];
  /** Those of the settings as a whole. */
  problems: EntryHistory['problems'];
}

/** An entry's key holds its options, which may be secret. */
export const idOf = ({ key }: Entry): string => createHash('sha1').update(key).digest('hex').slice(0, 12);

export const isGuard = ({ entry, provider }: Prepared, pauses: Pauses): boolean =>
  entry.adopted || canDeny(entry, provider?.traits) || pauses.isExempt(entry);

export function overviewOf(
  prepared: readonly Prepared[],
  problems: readonly KnownProblem[],
  { history, pauses, news }: { history: History; pauses: Pauses; news: SessionNews },
  redact: Redact,
): Overview {
  const clean = (text: string): string => oneLine(redact(text), 1200);
  const waiting = new Set(news.inbox.all.map(({ entry }) => entry.key));
  const entries = prepared.map((each): EntryOverview => {
    const { entry, provider, fault } = each;
    const past = history.of(entry);
    const own = fault ? [faultProblem(entry.provider, fault)] : past.problems;
    return {
      ...past,
      time: fault ? undefined : past.time,
      id: idOf(entry),
      provider: clean(entry.provider),
      event: entry.event,
      pause: isGuard(each, pauses) ? 'guard' : pauses.pauseOf(entry, provider),
      status: news.statusOf(entry),
      isWaiting: waiting.has(entry.key),
      problems: own.map(({ code, message, fix }) => ({ code, message: clean(message), fix: clean(fix) })),
    };
  });
  return { entries, problems: problems.map((problem) => problemJson(problem, clean)) };
}
