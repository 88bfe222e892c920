// What most end-to-end tests need.
export { runHost, startHost } from './host.js';
export { say, use } from './model.js';
export { createSandbox, TRANSPORTS } from './sandbox.js';
export { KEYS, openHost, openTerminal } from './terminal.js';

export const occurrences = (text: string, part: string): number => text.split(part).length - 1;
