export { checkEdits } from '../verdict/check-edits.js';
export { findingsIn } from '../verdict/findings.js';
export { mergeReports } from '../verdict/outcome.js';
export type {
  Checker,
  Edits,
  Failure,
  FinishedRun,
  Folder,
  ProjectCommand,
  Report,
  StartingRun,
  Test,
  Tool,
  WarmProgram,
} from '../verdict/tool.js';
export { checkSetup } from '../verdict/trial.js';
export type { Attempt, Check } from './attempt.js';
export type { Copy } from './copy.js';
export { withScratch } from './scratch.js';
export { type Change, TreeStates, type Version, type WorkingTree } from './states.js';
export { MAIN_AGENT } from './tracker.js';
export { type Turn, trackEdits, withEditsSince } from './turn.js';
export type { Edit, EditedTree } from './view.js';
