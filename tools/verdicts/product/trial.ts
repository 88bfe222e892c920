import { join } from 'node:path';
import { tools } from '@prebrief/testing';
import { applyByShell, applyDirectly, type Change, shellCommand } from '../edits/change.js';
import type { Edit } from '../edits/plan.js';
import type { Checkout } from '../projects/checkout.js';
import { differences, fingerprint } from './fingerprint.js';
import { type Ending, openSession, type Step } from './session.js';

export interface Trial extends Ending {
  /** What changed in the repository that the edit did not change. */
  touched: string[];
}

const editCall = (dir: string, change: Change) =>
  tools.edit(join(dir, 'to' in change ? change.to : change.path), change.type === 'line' ? change.text : '');

/** Plays one edit as the only turn of a new session, so that it can be rerun alone. */
export async function tryEdit(checkout: Checkout, { id, earlier, changes, via }: Edit): Promise<Trial> {
  const { dir, env } = checkout;
  checkout.reset();
  if (earlier) applyDirectly(dir, earlier.change);
  if (earlier?.committed) checkout.commit('An earlier change');

  const touched = new Set<string>();
  let expected = fingerprint(checkout);
  const compare = (): void => {
    for (const name of differences(expected, fingerprint(checkout))) touched.add(name);
  };
  const [first, ...more] = changes.map(
    (change): Step => ({
      call: via === 'shell' ? tools.bash(shellCommand(change)) : editCall(dir, change),
      run() {
        compare();
        (via === 'shell' ? applyByShell : applyDirectly)(dir, change);
        expected = fingerprint(checkout);
      },
    }),
  );
  if (!first) throw new Error(`Edit ${id} changes nothing.`);

  const session = await openSession(dir, env);
  const ending = await session.turn([first, ...more]).finally(session.close);
  compare();
  return { ...ending, touched: [...touched] };
}
