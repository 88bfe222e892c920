import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bodyLines, readHead } from './markdown.js';

test.each([
  '# T\nKeywords: api, rate limit',
  '# T\n\n**Keywords**: api, rate limit',
  '# T\n**Keywords:** api, rate limit.',
  '# T\n- keywords: api,rate limit',
  '# T\n> KEYWORDS : `api`, `rate limit`',
  '# T\nKeywords: `api` `rate limit`',
  '# T\nKeywords: "api", \'rate limit\'',
  '# T\nKeywords: [api, rate limit]',
  '# T\nKeywords：api、rate limit',
  '# T\nKeywords:\n- api\n- rate limit\n\n- something else',
  'T\n===\nKeywords: api, rate limit\n---',
  '---\ntags: [api, "rate limit"]\n---\n# T',
  '---\r\nkeywords:\r\n  - api\r\n  - rate limit\r\n---\r\n# T\r\n',
  '---\ntitle: T\nkeywords: api, rate limit\n---\nKeywords: api',
])('%j declares the same title and keywords', (text) => {
  expect(readHead(text)).toMatchObject({ title: 'T', keywords: ['api', 'rate limit'] });
});

test.each([
  ['on line 118', `${'Text.\n'.repeat(117)}Keywords: api`],
  ['in a code fence', '```\n# Comment\nKeywords: api\n```'],
  ['in a fence within a longer one', '````md\n```\n# Comment\nKeywords: api\n```\n````'],
  ['in a comment of the front matter', '---\n# Comment\n# keywords: api\nname: x\n---\nText'],
])('nothing is declared %s', (_, text) => {
  expect(readHead(text)).toMatchObject({ title: undefined, keywords: [] });
});

test('line ends make no difference, and lines keep their numbers', () => {
  const line = fc.oneof(
    fc.constantFrom('---', '===', '```', '~~~', '# A', '## B', 'Keywords: a', 'tags: b', ''),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), (lines) => {
      expect(readHead(lines.join('\r\n'))).toEqual(readHead(lines.join('\n')));
      for (const { number, text, kind } of bodyLines(lines))
        if (kind !== 'heading') expect(lines[number - 1]).toBe(text);
    }),
    { seed: 5, numRuns: 500 },
  );
});
