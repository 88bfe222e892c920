export { host } from './host.js';
export { locator } from './locator.js';
export { unknownHost } from './unknown-host.js';
export { wiring } from './wiring/index.js';
