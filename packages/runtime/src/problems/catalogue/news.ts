import type { Problems } from './entry.js';

/** News between events, and the pane. */
export const NEWS = {} as const satisfies Problems;
