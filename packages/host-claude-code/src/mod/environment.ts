import type { Json } from '@prebrief/core';
import type { Environment, SettingsStore } from '@prebrief/runtime';

/** The host's variables at this event: those that the mod lists, or else those that the host takes from the settings. */
export function environmentOf(listed: Json | undefined, settings: SettingsStore): Environment {
  if (typeof listed === 'string' && listed !== '')
    return Object.fromEntries(
      [...listed.matchAll(/(?<=^|\0)([^\0=]+)=([^\0]*)/g)].map(([, name, value]) => [name, value]),
    );
  settings.read();
  return settings.env;
}
