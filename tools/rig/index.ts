// For tests: importing this file also arranges the clean-up.
import { afterAll, afterEach } from 'vitest';
import { removeEverything, removeSandboxes } from './sandbox.js';

afterEach(removeSandboxes);
afterAll(removeEverything);

export { runHost, startHost } from './host.js';
export { say, use } from './model.js';
export { createSandbox, TRANSPORTS } from './sandbox.js';
export { KEYS, openHost, openTerminal } from './terminal.js';

export const occurrences = (text: string, part: string): number => text.split(part).length - 1;
