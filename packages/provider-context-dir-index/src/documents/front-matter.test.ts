import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readFrontMatter } from './front-matter.js';

const read = (yaml) => readFrontMatter(`---\n${yaml}\n---\n# Title`.split('\n'));
const seeded = { seed: 5, numRuns: 200 };

test.each([
  ['globs: *.ts', ['*.ts']],
  ['globs: *.ts,*.tsx', ['*.ts', '*.tsx']],
  ['globs: "src/**/*.ts, lib/*.js"', ['src/**/*.ts', 'lib/*.js']],
  ['paths: src/**/*.{ts,tsx}, docs/**', ['src/**/*.{ts,tsx}', 'docs/**']],
  ['paths:\n- **/*.ts # sources\n- "my docs/*"', ['**/*.ts', 'my docs/*']],
  ['paths: [\n  "a/*",\n  \'b/*\',\n]', ['a/*', 'b/*']],
  ['paths:\n  - "[id]/*"', ['[id]/*']],
  ['description: Rules\nglobs:\nalwaysApply: false', []],
  ['globs: null', []],
  ['description: |\n  globs: *.ts', []],
])('%j has the globs %j', (yaml, globs) => {
  expect(read(yaml).globs).toEqual(globs);
});

test('tags under metadata are keywords', () => {
  expect(read('name: x\nmetadata:\n  tags: C#, rate limit').keywords).toEqual(['C#', 'rate limit']);
});

test('neither an unclosed fence nor text between two rules is front matter', () => {
  expect(readFrontMatter(['---', 'tags: a', '# Title'])).toMatchObject({
    lineCount: 0,
    keywords: [],
  });
  expect(readFrontMatter(['---', 'Just a sentence.', '---']).lineCount).toBe(0);
});

test('reads whatever a YAML library writes, in any style', () => {
  const word = fc.stringMatching(/^[a-z認é][a-zA-Z0-9+#.]{0,8}$/).filter((each) => each !== 'null');
  const phrase = (maxLength) =>
    fc.array(word, { minLength: 1, maxLength }).map((words) => words.join(' '));
  const segment = fc.constantFrom(
    '**',
    '*',
    'src',
    '*.{ts,tsx}',
    '[id]',
    '(shop)',
    'my docs',
    '!x',
    '*.md',
  );
  const glob = fc
    .array(segment, { minLength: 1, maxLength: 4 })
    .map((segments) => segments.join('/'));
  const matter = fc.record({
    title: phrase(4),
    description: phrase(30),
    other: fc.dictionary(word, fc.array(word)),
    keywords: fc.array(phrase(3), { maxLength: 5 }),
    paths: fc.array(glob),
  });
  const style = fc.record({
    indentSeq: fc.boolean(),
    indent: fc.constantFrom(2, 4),
    defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE'),
    defaultKeyType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE'),
  });
  fc.assert(
    fc.property(
      matter,
      style,
      fc.boolean(),
      ({ title, description, other, keywords, paths }, options, isFlow) => {
        const lists = Object.entries({ keywords, paths }).map(([key, list]) =>
          isFlow
            ? `${key}: ${stringify(list, { ...options, collectionStyle: 'flow' }).replace(/\n(?!$)/g, '\n  ')}`
            : stringify({ [key]: list }, options),
        );
        const yaml = [stringify({ title, description, other }, options), ...lists].join('');
        expect(read(yaml)).toMatchObject({ title, description, keywords, globs: paths });
      },
    ),
    seeded,
  );
});

test('any lines give trimmed, non-empty values and a count within the text', () => {
  const piece = fc.oneof(
    fc.constantFrom('tags:', 'globs: ', '- ', '[', ']', '{', '"', "'", ',', ' #', '  ', '---'),
    fc.string(),
  );
  const line = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const { keywords, globs, lineCount } = readFrontMatter(['---', 'tags:', ...lines, '---']);
      expect(
        [...keywords, ...globs].filter((value) => value === '' || value !== value.trim()),
      ).toEqual([]);
      expect(lineCount).toBeGreaterThan(2);
      expect(lineCount).toBeLessThanOrEqual(lines.length + 3);
    }),
    seeded,
  );
});
