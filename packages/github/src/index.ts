export { checkGitHub } from './check.js';
export { connect, connectToFirst, type GitHub, NO_GITHUB_REMOTE } from './client.js';
export { type RepositoryName, rankRemotes } from './remote.js';
