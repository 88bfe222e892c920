export { host } from './host.js';
export { locator } from './locator.js';
export { wiring } from './wiring.js';
