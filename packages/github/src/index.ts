export type { GitHub, Rest } from './client.js';
export { checkGitHub, connect, connectToFirst, NO_GITHUB_REMOTE } from './connect.js';
export { hostBehindAlias } from './programs.js';
export { type RepositoryName, readHostedRemotes } from './remote.js';
