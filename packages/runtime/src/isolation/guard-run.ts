import { isRefusable } from '../pipeline/guards.js';
import { Crash, faultOf } from '../problems/fault.js';
import type { OpenProvider } from './contract.js';
import type { Runner } from './runner.js';

/** How long a guard waits before it asks whether its process is held up, and then for the answer. */
const PATIENCE_MS = 400;

/** Calls back while `runner` is too busy to answer. The returned function ends the watch. */
function watch(runner: Runner, onHeldUp: () => void): () => void {
  let isAsked = false;
  const answered = (): void => {
    isAsked = false;
  };
  const timer = setInterval(() => {
    if (isAsked) return onHeldUp();
    isAsked = true;
    runner.channel.call('ping').then(answered, answered);
  }, PATIENCE_MS);
  return () => clearInterval(timer);
}

/**
 * The entries of one provider share a runner, so one entry can hold up a guard or take it down. The guard then runs
 * again in a child of its own. One with side effects must not run twice, so it has no `startChild`, and is lost.
 */
export async function runGuard(
  home: Runner,
  startChild: (() => Runner) | undefined,
  ...[call, services, signal]: Parameters<OpenProvider['provide']>
): Promise<string> {
  const canRefuse = isRefusable(call.event.name);
  let stopWatching = (): void => {};
  const heldUp = new Promise<undefined>((resolve) => {
    stopWatching = watch(home, () => {
      const isLastChance = canRefuse && call.deadline - Date.now() < 2 * PATIENCE_MS;
      if (startChild || isLastChance) resolve(undefined);
    });
  });
  const atHome = home.provide(call, services, signal);
  let why = 'was stuck';
  try {
    const answer = await Promise.race([atHome, heldUp]);
    if (answer !== undefined) return answer;
    void home.probe();
  } catch (error) {
    if (!(error instanceof Crash) || signal.aborted || !(startChild || canRefuse)) throw error;
    why = error.problem.message.replace(/\.$/, '');
  } finally {
    stopWatching();
  }
  if (!startChild) throw faultOf('guard-lost', { why: `the process of its provider ${why}` });

  const child = startChild();
  const inChild = child.provide(call, services, signal);
  return Promise.race([inChild, atHome.catch(() => inChild)]).finally(() => void child.close());
}
