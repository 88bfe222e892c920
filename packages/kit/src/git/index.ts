export { type Head, readHead, type Upstream } from './branch.js';
export type { Place } from './client.js';
export { emptyTree } from './commits.js';
export { checkRepository, GIT_EVENTS, notInRepository } from './provider.js';
export { type Remote, readRemotes } from './remotes.js';
export { openRepository, type Repository } from './repository.js';
export { type Change, type FileStatus, readStatus, type Status } from './status.js';
