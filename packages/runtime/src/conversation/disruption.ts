import type { Problem } from '@prebrief/core';
import { Fault } from '../fault.js';
import { isGuard } from '../pipeline/decide.js';
import type { Prepared } from '../pipeline/prepare.js';

/** What went wrong on an event's way to the providers. */
export type Disruption = 'replaced' | 'upgraded' | 'interrupted' | 'abandoned' | 'broken' | 'oversized' | 'no-socket';

const STATE_LOST = 'Session state was lost';

const MESSAGES: Record<Disruption, string> = {
  replaced: `The session process had died and was restarted. ${STATE_LOST}.`,
  upgraded: `Another version of Prebrief was installed, so the session process was restarted. ${STATE_LOST}.`,
  interrupted: `The session process died during an event and was restarted. ${STATE_LOST}, and that event's scripts were not run again.`,
  abandoned: `The session process keeps dying, so no provider ran for this event. ${STATE_LOST}. Run: prebrief doctor`,
  broken: "Prebrief itself failed on an event, so its providers' results were lost. Run: prebrief doctor",
  oversized: 'An event was larger than the limit of 64 MB, so no provider ran for it.',
  'no-socket':
    'No private socket could be made, so each event runs on its own: no session state, held questions or warm providers, and unchanged facts are repeated. Set PREBRIEF_RUNTIME_DIR to a short folder of your own.',
};

/** The disruptions that keep providers from running, with the cause in a few words. */
const NO_VERDICT: Partial<Record<Disruption, string>> = {
  interrupted: 'the session process died',
  abandoned: 'the session process died',
  broken: 'Prebrief itself failed',
  oversized: 'the event was too large',
};

export const disruptionProblem = (disruption: Disruption): Problem => ({
  message: MESSAGES[disruption],
  detail: { disruption },
});

/** The entries that may still run. A guard that may not run fails, and so blocks. */
export function afterDisruption(
  prepared: readonly Prepared[],
  disruption: Disruption | undefined,
  event: string,
): Prepared[] {
  const why = disruption && NO_VERDICT[disruption];
  if (!why) return [...prepared];
  return prepared.flatMap((each) => {
    if (isGuard(each.entry) && each.entry.event === event) {
      return { ...each, fault: new Fault('failed', `gave no verdict, because ${why}.`) };
    }
    return disruption === 'interrupted' && !each.provider?.traits.sideEffects ? each : [];
  });
}
