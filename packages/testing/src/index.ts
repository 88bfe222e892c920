export { checkContract } from './contract.js';
export { events, tools } from './events.js';
export { createFolder, createRepository, type Folder, type Repository } from './repository.js';
export { runProvider, startSession, type TestSession } from './session.js';
export type { SendOptions, TestPush, TestResult, TestSetup } from './types.js';
