export type { Attempt, Check } from './checks.js';
export type { Copy } from './copy.js';
export { MAIN_AGENT, type Turn, trackEdits } from './turn.js';
export type { Edit, EditedTree } from './view.js';
