import type { Problem } from '@prebrief/core';
import { Fault, isGuard, type Prepared } from '@prebrief/runtime';

/** What went wrong on an event's way to the providers. */
export type Setback = 'replaced' | 'upgraded' | 'interrupted' | 'abandoned' | 'broken' | 'oversized' | 'no-socket';

const STATE_LOST = 'Session state was lost';

const MESSAGES: Record<Setback, string> = {
  replaced: `The session process had died and was restarted. ${STATE_LOST}.`,
  upgraded: `Another version of Prebrief was installed, so the session process was restarted. ${STATE_LOST}.`,
  interrupted: `The session process died during an event and was restarted. ${STATE_LOST}, and that event's scripts were not run again.`,
  abandoned: `The session process keeps dying, so no provider ran for this event. ${STATE_LOST}. Run: prebrief doctor`,
  broken: "Prebrief itself failed on an event, so its providers' results were lost. Run: prebrief doctor",
  oversized: 'An event was larger than the limit of 64 MB, so no provider ran for it.',
  'no-socket':
    'No private socket could be made, so each event runs on its own: no session state, held questions or warm providers, and unchanged facts are repeated. Set PREBRIEF_RUNTIME_DIR to a short folder of your own.',
};

/** The setbacks that keep providers from running, with the cause in a few words. */
const NO_VERDICT: Partial<Record<Setback, string>> = {
  interrupted: 'the session process died',
  abandoned: 'the session process died',
  broken: 'Prebrief itself failed',
  oversized: 'the event was too large',
};

export const setbackProblem = (setback: Setback): Problem => ({ message: MESSAGES[setback], detail: { setback } });

/** The entries that may still run. A guard that may not run fails, and so blocks. */
export function afterSetback(prepared: readonly Prepared[], setback: Setback | undefined, event: string): Prepared[] {
  const why = setback && NO_VERDICT[setback];
  if (!why) return [...prepared];
  return prepared.flatMap((each) => {
    if (isGuard(each.entry) && each.entry.event === event) {
      return { ...each, fault: new Fault('failed', `gave no verdict, because ${why}.`) };
    }
    return setback === 'interrupted' && !each.provider?.traits.sideEffects ? each : [];
  });
}
