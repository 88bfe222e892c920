export { worktreesBelow } from '../paths/checkouts.js';
export { emptyTree, type Head, readHead, type Upstream } from './branch.js';
export type { Place } from './place.js';
export { checkRepository, GIT_EVENTS } from './provider.js';
export { type Remote, readRemotes } from './remotes.js';
export { openRepository, type Repository } from './repository.js';
export { type FileStatus, type GitStatus, readStatus } from './status.js';
