import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { clip } from '../failure.js';
import { parseGo } from './go.js';
import { parseJest } from './jest.js';
import { parseJunit } from './junit.js';
import { comparisonIn } from './output.js';
import { report } from './report.js';
import { parseTap } from './tap.js';

const recorded = (name) => readFileSync(new URL(`../../fixtures/reports/${name}`, import.meta.url), 'utf8');
const go = (text, stderr = '') => parseGo(text, stderr, (path) => path.replace('example.com/shop', '/project'));
const PARSERS = {
  'pytest.xml': parseJunit,
  'node.xml': parseJunit,
  'node.tap': parseTap,
  'jest.json': parseJest,
  'go.jsonl': go,
};
const seeded = { seed: 4, numRuns: 200 };

describe('recorded reports', () => {
  it('go test', () => {
    expect(go(recorded('go.jsonl'))).toMatchObject({
      passed: { length: 1 },
      failures: [
        { error: 'broken/broken.go:3:23: undefined: missing' },
        {
          file: join('/project/cart/cart_test.go'),
          test: 'TestTotal/two_items',
          line: 13,
          expected: '5',
          actual: '-1',
        },
        { test: 'TestFirst', error: expect.stringMatching(/^panic: .*index out of range.*$/) },
      ],
    });
  });

  it('node --test', () => {
    expect(parseTap(recorded('node.tap'))).toMatchObject({
      passed: { length: 1 },
      failures: [
        { file: '/project/cart.test.mjs', test: 'cart > adds # items', line: 6, expected: '5', actual: '-1' },
        { test: 'cart > lists', actual: expect.stringContaining("it's") },
        { file: '/project/load.test.mjs', error: expect.stringMatching(/SyntaxError.*'nope'$/) },
      ],
    });
  });
});

it('reads the TAP of tape and bats, and a bail-out', () => {
  const tape = "not ok 1 equal\n  ---\n    expected: '5'\n    actual:   5\n    at: Test.run (/p/t.js:4:5)\n  ...\n";
  const bats = 'not ok 2 greets\n# (in test file a.bats, line 3)\nok 3 # SKIP\nBail out! no database\n';
  expect(parseTap(`1..4\n${tape}${bats}`)).toMatchObject({
    passed: [],
    failures: [
      { file: '/p/t.js', line: 4, test: 'equal', expected: "'5'", actual: '5' },
      { test: 'greets', error: '(in test file a.bats, line 3)' },
      { error: 'Bail out! no database' },
    ],
  });
});

it.each([
  'expected: <5> but was: <-1>',
  'Expected: 5\nReceived: -1',
  'assert -1 == 5',
  'got -1, want 5',
  'expected -1 to deeply equal 5',
])('finds the values in %j', (message) => {
  expect(comparisonIn(message)).toEqual({ expected: '5', actual: '-1' });
});

describe.each(Object.entries(PARSERS))('%s', (name, parse) => {
  const text = recorded(name);

  it('reads the same with CRLF', () => {
    const withoutTraces = ({ passed, failures }) => [passed, failures.map((each) => ({ ...each, trace: '' }))];
    expect(withoutTraces(parse(text.replaceAll('\n', '\r\n')))).toEqual(withoutTraces(parse(text)));
  });

  it('gives a well-formed report or none, however it is damaged', () => {
    const place = fc.nat(text.length);
    fc.assert(
      fc.property(place, place, fc.string({ unit: 'binary' }), (from, to, junk) => {
        const result = parse(text.slice(0, from) + junk + text.slice(to));
        expect(report.optional().safeParse(result).success).toBe(true);
      }),
      seeded,
    );
  });
});

describe('any list of tests', () => {
  const words = fc.stringMatching(/^[a-zé][\w<>&"'#\\: é-]{0,20}[a-z]$/);
  const tests = fc.array(fc.record({ name: words, error: words, status: fc.constantFrom('pass', 'fail', 'skip') }));
  const xml = (text) => text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const WRITERS = {
    JUnit: (list) => {
      const body = ({ status, error }) =>
        ({ pass: '', skip: '<skipped/>', fail: `<failure><![CDATA[${error}]]></failure>` })[status];
      return parseJunit(
        `<testsuite>${list.map((each) => `<testcase name="${xml(each.name)}">${body(each)}</testcase>`).join('')}</testsuite>`,
      );
    },
    TAP: (list) => {
      const points = list.map(({ name, status, error }, n) => {
        const title = `${n + 1} - ${name.replace(/[\\#]/g, '\\$&')}`;
        const failed = `not ok ${title}\n  ---\n  message: ${JSON.stringify(error)}\n  ...`;
        return { pass: `ok ${title}`, skip: `not ok ${title} # SKIP`, fail: failed }[status];
      });
      return parseTap(['TAP version 14', ...points].join('\n'));
    },
    Jest: (list) => {
      const assertionResults = list.map(({ name, status, error }) => ({
        ancestorTitles: [],
        title: name,
        status: `${status}ed`,
        failureMessages: [`${error}\n    at run (/p/a.js:1:1)`],
      }));
      return parseJest(
        JSON.stringify({ testResults: [{ name: 'a', status: 'passed', message: '', assertionResults }] }),
      );
    },
    Go: (list) => {
      const lines = list.flatMap(({ name, status, error }, n) => [
        { Action: 'output', Package: `p${n}`, Test: name, Output: `    a_test.go:1: ${error}\n` },
        { Action: status, Package: `p${n}`, Test: name },
        { Action: status, Package: `p${n}` },
      ]);
      return go(lines.map((line) => JSON.stringify(line)).join('\n'));
    },
  };

  it.each(Object.entries(WRITERS))('comes back from %s', (_, roundTrip) => {
    fc.assert(
      fc.property(tests, (list) => {
        expect(roundTrip(list)).toMatchObject({
          passed: list.filter(({ status }) => status === 'pass').map(({ name }) => ({ test: name })),
          skipped: list.filter(({ status }) => status === 'skip').map(({ name }) => ({ test: name })),
          failures: list.filter(({ status }) => status === 'fail').map(({ name, error }) => ({ test: name, error })),
        });
      }),
      seeded,
    );
  });
});

it('clips a text to its room without splitting a word', () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^\w{1,30}$/)), fc.integer({ min: 3, max: 100 }), (words, room) => {
      const clipped = clip(words.join(' '), room);
      expect(clipped.length).toBeLessThanOrEqual(room);
      expect([...words, '…', '']).toEqual(expect.arrayContaining(clipped.split(' ')));
    }),
    seeded,
  );
});
