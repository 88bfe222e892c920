import { expect, test } from 'vitest';
import { packageOf, usualName } from './names.js';

test.each([
  ['git-branch', 'gitBranch', '@prebrief/provider-git-branch'],
  ['@prebrief/provider-git-branch', 'gitBranch', '@prebrief/provider-git-branch'],
  ['prebrief-provider-on-call', 'onCall', 'prebrief-provider-on-call'],
  ['prebrief-provider-file', 'prebrief-provider-file', 'prebrief-provider-file'],
  ['@acme/on-call', '@acme/onCall', '@acme/prebrief-provider-on-call'],
  ['onCall', 'onCall', undefined],
  ['./mine.mjs', './mine.mjs', undefined],
])('%s is written %s and installed as %s', (typed, name, packageName) => {
  expect([usualName(typed), packageOf(typed)]).toEqual([name, packageName]);
});
