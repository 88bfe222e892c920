import { LOCATORS } from '../hosts.js';
import { resume, sendEvent } from './send.js';
import { readInput } from './stdin.js';
import { printAndExit } from './stdout.js';

/**
 * Carries a request of the mod when the mod can't use the socket: the first, a very large one, one after a failure,
 * or all where the host lets no mod make requests. `interruptions` counts how often the session process died while
 * working on it.
 */
export async function relay(dist: string, interruptions: number): Promise<void> {
  const input = await readInput();
  let reply: object = { handOff: true };
  const host = LOCATORS.find(({ mod }) => mod);
  if (host?.mod && input.kind === 'object') {
    const target = { ...host.mod.locate(input.value, process.env), host: host.name, dist };
    const disruption = interruptions > 1 ? 'abandoned' : interruptions > 0 ? 'interrupted' : undefined;
    const delivered = await ('resume' in input.value
      ? resume(target, input.text)
      : sendEvent(target, 'relay', input.text, disruption));
    if (delivered.socket !== undefined) reply = { ...JSON.parse(delivered.body), socket: delivered.socket };
  }
  printAndExit(JSON.stringify(reply));
}
