import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readReports } from './files.js';
import { parseJunit } from './junit.js';
import { parseTap } from './tap.js';

const recorded = (name) =>
  readFileSync(new URL(`../../fixtures/reports/${name}`, import.meta.url), 'utf8');

it('reads nested TAP', () => {
  expect(parseTap(recorded('node.tap'))).toMatchObject({
    passed: { length: 1 },
    cutShort: false,
    failures: [
      {
        file: '/project/cart.test.mjs',
        test: 'cart > adds # items',
        line: 6,
        expected: '5',
        actual: '-1',
      },
      { test: 'cart > lists', actual: expect.stringContaining("it's") },
      { file: '/project/load.test.mjs', error: expect.stringMatching(/SyntaxError.*'nope'$/m) },
    ],
  });
});

it('reads the TAP of tape and bats, and a bail-out', () => {
  const tape =
    "not ok 1 equal\n  ---\n    expected: '5'\n    actual:   5\n    at: Test.run (/p/t.js:4:5)\n  ...\n";
  const bats =
    'not ok 2 greets\n# (in test file a.bats, line 3)\nok 3 # SKIP\nBail out! no database\n';
  expect(parseTap(`1..4\n${tape}${bats}`)).toMatchObject({
    passed: [],
    cutShort: true,
    failures: [
      { file: '/p/t.js', line: 4, test: 'equal', expected: "'5'", actual: '5' },
      { test: 'greets', error: '(in test file a.bats, line 3)' },
      { error: 'Bail out! no database' },
    ],
  });
});

it("reads what AVA has compared, and doesn't take the totals for an error", () => {
  const values = "  ---\n    values:\n      'Difference:': |-\n        - 2\n        + 1\n  ...\n";
  const text = `not ok 1 - a\n${values}not ok 2 - b\n\n1..2\n# tests 2\n# pass 0\n# fail 2\n`;
  expect(parseTap(text)?.failures).toMatchObject([
    { error: 'Difference:\n- 2\n+ 1' },
    { error: '' },
  ]);
});

it('knows TAP that ends before its plan does', () => {
  expect(parseTap('1..2\nnot ok 1 first\n')?.cutShort).toBe(true);
});

it.each([
  ['before its plan does', '    1..2\n    not ok 1 first\n'],
  ['without a plan', '    not ok 1 first\n'],
])('knows a subtest that ends %s', (_, subtest) => {
  expect(parseTap(`# Subtest: a\n${subtest}not ok 1 a\n1..1\n`)?.cutShort).toBe(true);
});

it('reads a JUnit file as that, although a test in it has printed TAP', () => {
  const printed = '<system-out>\n1..1\nnot ok 1 a\n</system-out>';
  const text = `<testsuite><testcase name="b"><failure/></testcase>${printed}</testsuite>`;
  expect(readReports([text])?.failures).toMatchObject([{ test: 'b' }]);
});

it('knows a JUnit suite that has failed outside its tests', () => {
  expect(parseJunit('<testsuite><error message="No database"/></testsuite>')?.cutShort).toBe(true);
});

it.each(['pytest.xml', 'node.xml'])('knows whether %s is whole', (name) => {
  const text = recorded(name);
  expect(parseJunit(text)).toMatchObject({ cutShort: false, passed: { length: 1 } });
  expect(parseJunit(text.slice(0, text.indexOf('</testcase>')))?.cutShort).toBe(true);
});

it('reads the streams of several programs in one output', () => {
  expect(parseTap('ok 1 a\n1..1\nBuilding\n1..2\nok 1 b\nnot ok 2 c\n')).toMatchObject({
    passed: [{ test: 'a' }, { test: 'b' }],
    failures: [{ test: 'c' }],
    cutShort: false,
  });
});

describe('any list of tests', () => {
  const words = fc.stringMatching(/^[a-zé][\w<>&"'#\\: é-]{0,20}[a-z]$/);
  const tests = fc.array(
    fc.record({ name: words, error: words, status: fc.constantFrom('pass', 'fail', 'skip') }),
  );
  const xml = (text) => text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const WRITERS = {
    JUnit: (list) => {
      const body = ({ status, error }) =>
        ({ pass: '', skip: '<skipped/>', fail: `<failure><![CDATA[${error}]]></failure>` })[status];
      const cases = list.map(
        (each) => `<testcase name="${xml(each.name)}">${body(each)}</testcase>`,
      );
      return parseJunit(`<testsuite>${cases.join('')}</testsuite>`);
    },
    TAP: (list) => {
      const points = list.map(({ name, status, error }, n) => {
        const title = `${n + 1} - ${name.replace(/[\\#]/g, '\\$&')}`;
        const failed = `not ok ${title}\n  ---\n  message: ${JSON.stringify(error)}\n  ...`;
        return { pass: `ok ${title}`, skip: `not ok ${title} # SKIP`, fail: failed }[status];
      });
      return parseTap(['TAP version 14', ...points, `1..${list.length}`].join('\r\n'));
    },
  };

  it.each(Object.entries(WRITERS))('comes back from %s', (_, roundTrip) => {
    fc.assert(
      fc.property(tests, (list) => {
        expect(roundTrip(list)).toMatchObject({
          passed: list
            .filter(({ status }) => status === 'pass')
            .map(({ name }) => ({ test: name })),
          skipped: list
            .filter(({ status }) => status === 'skip')
            .map(({ name }) => ({ test: name })),
          failures: list
            .filter(({ status }) => status === 'fail')
            .map(({ name, error }) => ({ test: name, error })),
          cutShort: false,
        });
      }),
      { seed: 4, numRuns: 100 },
    );
  });
});
