export type { Attempt, Check } from './checks.js';
export type { Copy } from './copy.js';
export { makeScratch, removeFolder } from './scratch.js';
export { type Change, TreeStates, type Version, type WorkingTree } from './states.js';
export { MAIN_AGENT, type Turn, trackEdits } from './turn.js';
export type { Edit, EditedTree } from './view.js';
