export { type Command, type Completed, runCommand } from './run.js';
export { shellWord, throughShell } from './shell.js';
export { CLEAN_UP_ON_INTERRUPT, endTree, isAlive } from './tree.js';
