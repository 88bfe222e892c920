import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nearest } from './nearest.js';

const known = ['gitBranch', 'timeoutMs', 'priority', 'provider', 'id'];

test.each([
  ['git-branch', 'gitBranch'],
  ['GIT_BRANCH', 'gitBranch'],
  ['priorty', 'priority'],
  ['provdier', 'provider'],
  ['timeout', 'timeoutMs'],
  ['colour', undefined],
  ['x', undefined],
  ['', undefined],
])('%j stands for %s', (word, meant) => expect(nearest(word, known)).toBe(meant));

test('a long word with one letter changed is found', () => {
  const property = fc.property(
    fc.constantFrom(...known.slice(0, 4)),
    fc.nat(7),
    fc.constantFrom(...'aez9'),
    (word, at, letter) => {
      expect(nearest([...word].with(at, letter).join(''), known)).toBe(word);
    },
  );
  fc.assert(property, { seed: 1 });
});
