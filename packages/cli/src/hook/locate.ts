import type { Environment, Origin } from '@prebrief/runtime';
import { LOCATORS } from '../hosts.js';

export interface Target extends Origin {
  /** The host's name. */
  host: string;
}

/** The host, the session and the project of a command hook's payload. */
export function locate(payload: object, env: Environment): Target {
  for (const locator of LOCATORS) {
    const origin = locator.locate(payload, env);
    if (origin) return { ...origin, host: locator.name };
  }
  throw new Error('No host took the payload');
}

/** The same for a request of a mod. */
export function locateForMod(request: object, env: Environment): Target {
  const locator = LOCATORS.find(({ mod }) => mod);
  if (!locator?.mod) throw new Error('No host has a mod');
  return { ...locator.mod.locate(request, env), host: locator.name };
}
