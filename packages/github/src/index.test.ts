import { expect, it } from 'vitest';
import * as github from './index.js';

it('exports only what the providers use', () => {
  expect(Object.keys(github).sort().join(' ')).toBe(
    'Connections Failure Memo NO_GITHUB_REMOTE OWN_PLACES beforeDeadline checkGitHub connect connectToFirst failureIn firstSet networkOf parseAddress rankRemotes visibleLine visibleText',
  );
});
