import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAges } from './ages.js';

const introduced = (...sides) => withAges(...sides).filter(({ age }) => age === 'new');

const lint = (lines, file) =>
  lines.flatMap((text, index) =>
    text.includes('bad')
      ? { file, line: index + 1, severity: 'error', rule: 'r', message: `Bad on line ${index + 1}` }
      : [],
  );
const bytes = (lines, end = '\n') => Buffer.from(lines.join(end));
const newLines = (before, after) =>
  introduced(lint(before, '/a'), lint(after, '/a'), [
    { file: '/a', before: bytes(before), after: bytes(after, '\r\n') },
  ]).map(({ line }) => line);

test.each([
  ['lines above it', ['bad'], ['x', 'y', 'bad'], []],
  ['indenting', ['x', 'bad'], ['x', '    bad'], []],
  ['editing its line', ['x', 'bad(1)', 'y'], ['x', 'bad(2)', 'y'], []],
  ['moving it', ['bad', 'x', 'y', 'z'], ['x', 'y', 'z', 'bad'], []],
  ['a copy above it', ['x', 'y', 'bad'], ['bad', 'x', 'y', 'bad'], [1]],
  ['a copy below it', ['bad', 'x', 'y'], ['bad', 'x', 'y', 'bad'], [4]],
  ['fixing it and making another', ['bad(1)', 'x', 'y'], ['good', 'x', 'y', 'bad(2)'], [4]],
])('an old finding and %s', (_, before, after, expected) => {
  expect(newLines(before, after)).toEqual(expected);
});

test('a renamed file keeps its old findings', () => {
  const edits = [
    { file: '/a', before: bytes(['bad']) },
    { file: '/b', after: bytes(['bad', 'bad too']) },
  ];
  expect(introduced(lint(['bad'], '/a'), lint(['bad', 'bad too'], '/b'), edits)).toMatchObject([
    { file: '/b', source: 'bad too' },
  ]);
});

test('a rewrite too large to diff still tells old from new', () => {
  const filler = (word) => Array.from({ length: 5000 }, (_, n) => `${word} ${n}`);
  expect(newLines(['bad(1)', ...filler('x')], ['bad(2)', ...filler('y'), 'bad(1)'])).toEqual([1]);
});

test('whatever is inserted, exactly the inserted findings are new', () => {
  const rows = fc.array(fc.record({ text: fc.constantFrom('bad', 'bad()', 'x', '}', ''), inserted: fc.boolean() }), {
    maxLength: 40,
  });
  const property = fc.property(rows, (all) => {
    const before = all.flatMap(({ text, inserted }) => (inserted ? [] : text));
    const after = all.map(({ text, inserted }) => (inserted && text.includes('bad') ? `new ${text}` : text));
    expect(newLines(before, after)).toEqual(after.flatMap((text, index) => (text.startsWith('new') ? index + 1 : [])));
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
