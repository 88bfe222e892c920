export { checkoutOf, repositoryOf } from './checkouts.js';
export * from './paths.js';
export { isPrivate, keptFolder, makePrivate } from './private-folder.js';
