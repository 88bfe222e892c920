import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SOURCES } from '../sources/index.js';
import { inOrder } from './mention.js';

const { jira, linear } = SOURCES;
const keys = (text, options = {}, isBranch = false, source = jira) =>
  inOrder(
    source.find(
      { text, isBranch },
      {
        options: { pattern: '', projects: [], ...options },
        env: { JIRA_BASE_URL: 'https://Jira.example/jira' },
      },
    ),
  )
    .map(({ key }) => key)
    .join(' ');
const pattern = '(ENG|PROJ)-\\d+';

it.each([
  ['ENG-12: use UTF-8, SHA-256, see CVE-2024-1234', {}, 'ENG-12'],
  ['ISO-8601, GPT-4, LIB-1.2, eng-3, checkout-2, 550E8400-E29B-41D4', {}, ''],
  ['[A-Z0-9] [a-zA-Z0-9_-]+ [^A-F0-9] [A-HJ-NP-Z2-9] [A-Z_0-9] [ABCDEF0-9] tr -dc A-Z0-9', {}, ''],
  ['[A-Z0-9]', { pattern: '[A-Z][A-Z0-9]+-\\d+' }, ''],
  ['a.ts#L10-20 in Q3-2026 of FY25-26', {}, ''],
  ['[S3-9] [B2B-9] [WEB10-9] fix-K8-2', {}, 'S3-9 B2B-9 WEB10-9 K8-2'],
  ['Q3-12', { projects: ['Q3'] }, 'Q3-12'],
  ['(OPS-2), [ENG-1]. OPS-2 _A_B-3_ ENG-4を直して', {}, 'OPS-2 ENG-1 A_B-3 ENG-4'],
  ['XENG-1 ENG-2x MY_ENG-3 OPS-4 PROJ-5 eng-6', { pattern }, 'PROJ-5 ENG-6'],
  ['ENG-123 ENG-45', { pattern: 'ENG-\\d{2}' }, 'ENG-45'],
  ['ENG-1 PROJ-2', { pattern: 'ENG-\\d+|PROJ-\\d+' }, 'ENG-1 PROJ-2'],
  ['[ENG-1] ENG-2', { pattern: '\\[ENG-\\d+\\]' }, 'ENG-1'],
  ['ENG-1/../../myself', { pattern: 'ENG-\\S+' }, 'ENG-1'],
  ['utf-8 UTF-8 CVE-2024-1 d-1 OPS-1', { pattern: '[A-Z]+-\\d+' }, 'OPS-1'],
  ['OPS-1 eng-2 ISO-3', { projects: ['eng', 'ISO'] }, 'ENG-2 ISO-3'],
  ['see https://jira.example/jira/browse/OPS-7?x=1, then ENG-1', { pattern }, 'OPS-7 ENG-1'],
  ['https://jira.example/jira/software/projects/ENG/boards/1?selectedIssue=ENG-8', {}, 'ENG-8'],
  ['https://jira.example/jira/browse/OPS-7', { projects: ['ENG'] }, ''],
  ['https://other.example/browse/ENG-9', { pattern }, ''],
])('in the prompt %j with %j finds %j', (text, options, expected) =>
  expect(keys(text, options)).toBe(expected),
);

it.each([
  ['feat/eng-12_login', { projects: ['ENG'] }, 'ENG-12'],
  ['feat_eng-12-404-page', { pattern }, 'ENG-12'],
  ['feat/ENG-12-2fa', {}, 'ENG-12'],
  ['checkout-2', { projects: ['ENG'] }, ''],
  ['checkout-2', { pattern: '[A-Z]+-\\d+' }, ''],
  ['checkout-2', {}, ''],
])('in the branch %j with %j finds %j', (text, options, expected) =>
  expect(keys(text, options, true)).toBe(expected),
);

it.each([
  ['dev/eng-12-fix-login', true, {}, 'ENG-12'],
  ['dev/utf-8-names', true, {}, ''],
  ['eng-12, N-1 and ENG-13', false, {}, 'ENG-13'],
  ['N-1', false, { projects: ['N'] }, 'N-1'],
  ['https://linear.app/acme/issue/ENG-7/fix-sha-3#comment-1', false, {}, 'ENG-7'],
  ['https://linear.app.example/acme/issue/ENG-7', false, {}, ''],
])('for Linear, in %j (a branch: %s) with %j finds %j', (text, isBranch, options, expected) =>
  expect(keys(text, options, isBranch, linear)).toBe(expected),
);

it('finds a key among any words, and yields only keys whatever the pattern matches', () => {
  fc.assert(
    fc.property(
      fc.string(),
      fc.string(),
      fc.integer({ min: 1, max: 999_999 }),
      (before, after, number) => {
        const text = `${before} ENG-${number} ${after}`;
        expect(keys(text).split(' ')).toContain(`ENG-${number}`);
        expect(keys(text, { pattern: '.+' })).toMatch(/^([A-Z]\w+-\d+)?$/);
      },
    ),
    { seed: 4 },
  );
});
