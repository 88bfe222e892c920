import { HOSTS } from './catalogue/hosts.js';
import { PROVIDERS } from './catalogue/providers.js';
import { SETTINGS } from './catalogue/settings.js';

/** Every problem that Prebrief reports: its code, which never changes, its message and its fix. */
export const CATALOGUE = { ...SETTINGS, ...PROVIDERS, ...HOSTS };
