import type { HookEventName, Status } from '@prebrief/core';
import { digestOf } from '../digest.js';
import type { EntryHistory } from '../memory/history.js';
import type { Pause } from '../memory/pauses.js';
import { canDeny } from '../pipeline/guards.js';
import { faultProblems, type Prepared } from '../pipeline/prepare.js';
import { type Redact, redactTexts } from '../pipeline/redact.js';
import type { Session } from '../pipeline/session.js';
import type { KnownProblem } from '../problems/problem.js';

/** An entry, with all the events that it is declared on. */
interface EntryOverview extends EntryHistory {
  /** Stands for its name, which may be masked here. */
  id: string;
  name: string;
  events: HookEventName[];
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
  problems: KnownProblem[];
}

const isGuard = ({ entry, provider }: Prepared, { pauses }: Session): boolean =>
  entry.adopted || canDeny(entry, provider?.traits) || pauses.isExempt(entry);

/** Holds for the rest of the session. Where the entry is a guard, it stays as it is. */
export async function setPaused(session: Session, id: string, isPaused: boolean): Promise<void> {
  for (const prepared of await session.prepare()) {
    const { entry } = prepared;
    if (digestOf(entry.name) !== id || isGuard(prepared, session)) continue;
    session.pauses.setByUser(entry, isPaused);
    session.agents.dropFeedback(entry.key);
    session.news.drop(entry);
  }
}

export async function overviewOf(session: Session, redact: Redact): Promise<Overview> {
  const { history, pauses, news } = session;
  const byName = new Map<string, EntryOverview>();
  for (const prepared of await session.prepare()) {
    const { entry, provider, fault } = prepared;
    const { name } = entry;
    const row: EntryOverview = byName.get(name) ?? {
      ...history.of(name),
      id: digestOf(name),
      name,
      events: [],
      pause: 'guard',
      isWaiting: false,
    };
    byName.set(name, row);
    row.events.push(entry.event);
    row.status ??= news.statusOf(entry);
    row.isWaiting ||= news.inbox.all.some((run) => run.entry.key === entry.key);
    if (!isGuard(prepared, session)) row.pause = pauses.pauseOf(entry, provider);
    if (fault) row.problems = faultProblems([prepared]);
  }
  const { problems } = session.setup.settings.read();
  return redactTexts({ entries: [...byName.values()], problems }, redact);
}
