export { checkGitHub } from './check.js';
export { type Access, connect, connectToFirst, type GitHub, NO_GITHUB_REMOTE } from './client.js';
export { Connections } from './connections.js';
export { type Environments, firstSet, networkOf, OWN_PLACES, parseAddress } from './environment.js';
export { Failure, failureIn } from './failure.js';
export { Memo } from './memo.js';
export { type RepositoryName, rankRemotes } from './remote.js';
export { beforeDeadline, type Run, type Site } from './site.js';
export { visibleLine, visibleText } from './visible.js';
