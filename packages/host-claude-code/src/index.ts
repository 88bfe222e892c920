export { host } from './host.js';
export { locator, unknownHost } from './locator.js';
export { wiring } from './wiring/wire.js';
