import fc from 'fast-check';
import { expect, it } from 'vitest';
import { adfToMarkdown } from './adf.js';

const node = (type, content = [], attrs = {}) => ({ type, attrs, content });
const text = (value, ...marks) => ({ type: 'text', text: value, marks });
const p = (value) => node('paragraph', [text(value)]);
const item = (...content) => node('listItem', content);
const row = (...cells) =>
  node(
    'tableRow',
    cells.map((cell) => node('tableCell', [p(cell)])),
  );

it.each([
  [node('heading', [text('Steps')], { level: 2 }), '## Steps'],
  [
    node('paragraph', [
      text('a $& ', { type: 'strong' }),
      text('b', { type: 'code' }),
      node('hardBreak'),
      text('c', { type: 'link', attrs: { href: 'https://x.example' } }),
    ]),
    '**a $&** `b`\n[c](https://x.example)',
  ],
  [
    node('orderedList', [item(p('a'), node('bulletList', [item(p('b'))])), item(p('c'))], {
      order: 3,
    }),
    '3. a\n   - b\n4. c',
  ],
  [
    node('taskList', [
      node('taskItem', [text('a'), text('b')], { state: 'DONE' }),
      node('taskList', [node('taskItem', [text('c')])]),
    ]),
    '- [x] ab\n  - [ ] c',
  ],
  [node('codeBlock', [text('```\nx')], { language: 'md' }), '````md\n```\nx\n````'],
  [node('table', [row('a', 'b'), row('1|2', '')]), '| a | b |\n| --- | --- |\n| 1\\|2 |  |'],
  [node('panel', [p('a'), p('b')], { panelType: 'warning' }), '> **warning:** a\n> \n> b'],
  [node('expand', [p('body')], { title: 'More' }), 'More\n\nbody'],
  [
    node('paragraph', [
      node('mention', [], { text: '@Dev' }),
      node('emoji', [], { shortName: ':ok:' }),
      node('status', [], { text: 'DONE' }),
      node('date', [], { timestamp: '1767225600000' }),
    ]),
    '@Dev:ok:[DONE]2026-01-01',
  ],
  [node('blockCard', [], { url: 'https://x.example' }), 'https://x.example'],
  [
    node('mediaSingle', [node('media', [], { id: '1', alt: 'shot.png' })]),
    '[attachment: shot.png]',
  ],
  [node('fromTheFuture', [p('a'), node('newer', [text('b')])]), 'a\n\nb'],
])('converts case %#', (given, markdown) =>
  expect(adfToMarkdown(node('doc', [given]))).toBe(markdown),
);

const CONTAINERS =
  `paragraph heading codeBlock blockquote panel bulletList orderedList taskList taskItem decisionList
  decisionItem listItem table tableRow tableCell expand layoutSection bodiedExtension unknown constructor`.split(
    /\s+/,
  );
const mark = fc.record({
  type: fc.constantFrom('strong', 'em', 'code', 'link', 'underline', 'new'),
});
const { tree } = fc.letrec((tie) => ({
  leaf: fc.tuple(fc.nat(), fc.array(mark)).map(([number, marks]) => text(`W${number}W`, ...marks)),
  tree: fc.record({
    type: fc.constantFrom(...CONTAINERS),
    content: fc.array(fc.oneof({ maxDepth: 5 }, tie('leaf'), tie('tree')), { maxLength: 4 }),
  }),
}));

it('keeps every text once and in order, however known and unknown nodes are nested', () => {
  fc.assert(
    fc.property(tree, (document) => {
      expect(adfToMarkdown(document).match(/W\d+W/g)).toEqual(
        JSON.stringify(document).match(/W\d+W/g),
      );
    }),
    { seed: 6, numRuns: 200 },
  );
});

it('loses no text to a malformed neighbour', () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const type = fc.constantFrom(...CONTAINERS, 'text', 'date', 'mention', 'media');
  const attrs = fc.oneof(
    any,
    fc.dictionary(fc.constantFrom('level', 'order', 'timestamp', 'text', 'language'), any),
  );
  const odd = fc.oneof(any, fc.record({ type, attrs, text: any, marks: any, content: any }));
  fc.assert(
    fc.property(fc.array(odd), (nodes) => {
      expect(adfToMarkdown(node('doc', [...nodes, p('kept')]))).toMatch(/kept$/);
    }),
    { seed: 7, numRuns: 200 },
  );
});

it('survives any depth', () => {
  let document = p('deep');
  for (let depth = 0; depth < 20_000; depth++) document = node('blockquote', [document]);
  expect(adfToMarkdown(document)).toBe(`${'> '.repeat(40)}deep`);
});
