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
  '# T\nKeywords：api，rate limit。',
  '---\nkeywords：api；rate limit\n---\n# T',
  '# T\nKeywords:\n- api\n- rate limit\n\n- something else',
  'T\n===\nKeywords: api, rate limit\n---',
  '# T\nKey\u00a0words:\u00a0api,\u00a0rate\u00a0limit',
  '+++\ntitle = "T"\ntags = ["api", "rate limit"]\nweight = 3\n+++\nText',
  '---\ntags: [api, "rate limit"]\n---\n# T',
  '---\r\nkeywords:\r\n  - api\r\n  - rate limit\r\n---\r\n# T\r\n',
  '---\ntitle: T\nkeywords: api, rate limit\n---\nKeywords: api',
])('%j declares the same title and keywords', (text) => {
  expect(readHead('a.md', text)).toMatchObject({ title: 'T', keywords: ['api', 'rate limit'] });
});

test.each([
  ['on line 118', `${'Text.\n'.repeat(117)}Keywords: api`],
  ['in a code fence', '```\n# Comment\nKeywords: api\n```'],
  ['in a fence within a longer one', '````md\n```\n# Comment\nKeywords: api\n```\n````'],
  ['in a comment of the front matter', '---\n# Comment\n# keywords: api\nname: x\n---\nText'],
])('nothing is declared %s', (_, text) => {
  expect(readHead('a.md', text)).toMatchObject({ title: undefined, keywords: [] });
});

test('line ends make no difference, and lines keep their numbers', () => {
  const line = fc.oneof(
    fc.constantFrom('---', '===', '```', '~~~', '# A', '## B', 'Keywords: a', 'tags: b', ''),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), (lines) => {
      expect(readHead('a.md', lines.join('\r\n'))).toEqual(readHead('a.md', lines.join('\n')));
      for (const { number, text, kind } of bodyLines('a.md', lines))
        if (kind !== 'heading') expect(lines[number - 1]).toBe(text);
    }),
    { seed: 5, numRuns: 200 },
  );
});

test.each([
  '# T\nRead when: a job is stuck; adding a cron task',
  '# T\n\n**Read when:** a job is stuck; adding a cron task.\n\nText',
  '# T\n> read_when: a job is stuck; adding a cron task\nText',
  '# T\n<!-- Read when: a job is stuck; adding a cron task -->',
  '# T\n{/* Read when: a job is stuck; adding a cron task */}',
  '# T\nRead when:\n\n- a job is stuck\n- adding a cron task\n\n- something else',
  `# T\nRead when: a job is stuck;${' '.repeat(40)}adding a\ncron task\nKeywords: queue`,
  '---\nread_when: "a job is stuck; adding a cron task"\n---',
  '---\nread-when: >\n  a job is stuck;\n  adding a cron task\n---',
  '---\nreadWhen:\n  - "a job is stuck"\n  - adding a\n    cron task\n---',
  '---\nwhen_to_use: [a job is stuck, adding a cron task]\n---',
])('%j says when to read it', (text) => {
  expect(readHead('a.md', text).readWhen).toBe('a job is stuck; adding a cron task');
});

test('the text straight after a long declaration is no part of it', () => {
  const keywords = ['authentication', 'authorization', 'single sign-on', 'refresh token'];
  expect(
    readHead('a.md', `Keywords: ${keywords.join(', ')}\nTokens last an hour`).keywords,
  ).toEqual(keywords);
});

test('reStructuredText has its headings, code and declarations', () => {
  const text =
    '====\nJobs\n====\n\n.. Read when: a job is stuck\n\n:keywords: queue\n\nRetry\n~~~~~\nRun::\n\n  go\n\nDone';
  expect(readHead('a.rst', text)).toMatchObject({
    title: 'Jobs',
    readWhen: 'a job is stuck',
    keywords: ['queue'],
  });
  const lines = [...bodyLines('a.rst', text.split('\n'))].filter((line) => line.kind !== 'prose');
  expect(lines.map(({ text, level }) => [text.trim(), level])).toEqual([
    ['Jobs', 1],
    ['Retry', 2],
    ['go', 0],
  ]);
});

test('no-break spaces, as in text from a web page, count as spaces', () => {
  expect(readHead('a.rst', '.. Read when: a job is stuck'.replaceAll(' ', '\u00a0')).readWhen).toBe(
    'a job is stuck',
  );
});
