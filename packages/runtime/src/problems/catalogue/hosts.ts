import type { Problems } from './entry.js';

/** What a host lacks, and what it needs of the user. */
export const HOSTS = {} as const satisfies Problems;
