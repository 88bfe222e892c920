import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SOURCES } from '../sources/index.js';
import { inOrder } from './mention.js';

const { github, gitlab } = SOURCES;
const keys = (text, isBranch = false, pattern = '', source = github) =>
  inOrder(source.find({ text, isBranch }, { options: { pattern } }))
    .map(({ key }) => key)
    .join(' ');

it.each([
  ['Fix #12, then acme/api#3 (and #12).', '#12 acme/api#3'],
  ['https://github.com/acme/api/pull/4/files#r1 GH-5 PR#6', 'acme/api#4 #5 #6'],
  ['the border bug in #123; issue #234567', '#123 #234567'],
  ['#7 /login fails\n#1 /app/a.php(12): run()', '#7'],
  ['color: #123456, step #1', ''],
  ['border: 1px solid #333; background #111, --ink: #222; text-[#444] #000 #12ab34', ''],
  ['&#39; C#8 lib/a/b.ts#12 https://example.com/page#12 our #1 priority [Image #2]', ''],
  ['#1  0x00007f in main\n```\n#2\n```', ''],
])('in the prompt %j finds %j', (text, expected) => expect(keys(text)).toBe(expected));

it.each([
  ['12-fix-login', '#12'],
  ['fix/issue-7', '#7'],
  ['checkout-2', ''],
  ['release/2026-march', ''],
  ['chore/2026-01-02', ''],
])('in the branch %j finds %j', (text, expected) => expect(keys(text, true)).toBe(expected));

it.each([
  ['Fix #12 in !34 (!35), MR!36, a/b/c#5 and a/b!6.', '#12 !34 !35 !36 a/b/c#5 a/b!6'],
  ['https://h.example/a/b/c/-/merge_requests/4/diffs', 'a/b/c!4'],
  ['https://h.example/a/b/-/issues/5#note_9 https://h.example/a/b/-/work_items/6', 'a/b#5 a/b#6'],
  ['x = !1; f(!1,!2); {a:!1} return !1 && !!1; Wow!1 color: #333', ''],
])('for GitLab, in the prompt %j finds %j', (text, expected) =>
  expect(keys(text, false, '', gitlab)).toBe(expected),
);

it('lets a pattern replace the bare form', () =>
  expect(keys('T-40 XT-1 #2', false, 'T-\\d+')).toBe('#40'));

it('yields only names that are safe in a path', () => {
  const piece = fc.constantFrom(
    '#',
    '1',
    '20',
    '/',
    '..',
    'a',
    ' ',
    '%2f',
    'https://h.example/',
    '/issues/',
    '?',
  );
  fc.assert(
    fc.property(fc.array(piece, { size: 'medium' }), (pieces) => {
      for (const key of keys(`#7 ${pieces.join('')}`).split(' '))
        expect(key).toMatch(/^(\w[\w-]*\/(?!\.+#)[\w.-]+)?#[1-9]\d*$/);
    }),
    { seed: 5, numRuns: 500 },
  );
});
