import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { jsonIn } from '@prebrief/kit/text';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBiome, readEslint, readLines, readOxlint, readRuff, readTsc } from './reports.js';
import { readSarif } from './sarif.js';

const recorded = (ending) => readFileSync(new URL(`fixtures/ruff-0.16.9.${ending}`, import.meta.url), 'utf8');
const seeded = { seed: 4, numRuns: 300 };
const file = fc.stringMatching(/^[a-zé][a-zé ,%()/-]*\.ts$/);
const message = fc
  .stringMatching(/^[A-Z][ -~]*\.$/)
  .map((text) => `It ${text}`)
  .filter((text) => !/\[warning/i.test(text));
const place = fc.integer({ min: 1, max: 99_999 });

test.each([
  ['json', readRuff, '/project/'],
  ['sarif', readSarif, '/project/'],
  ['txt', readLines, ''],
])("reads Ruff's recorded %s report, also with CRLF and chatter around it", (ending, read, prefix) => {
  const found = read(recorded(ending));
  expect(found.slice(-2)).toMatchObject([
    { file: `${prefix}café app.py`, line: 1, column: 8, message: expect.stringContaining('`os` imported but unused') },
    { file: `${prefix}café app.py`, line: 3, column: 7, severity: 'error' },
  ]);
  expect(found[0]).toMatchObject({ file: `${prefix}broken.py`, line: 1, severity: 'error' });
  expect(read(`> lint\n[info] start\n${recorded(ending)}\nDone\n`.replaceAll('\n', '\r\n'))).toEqual(found);
});

test('reads the usual forms of a line, and passes over notes and prose', () => {
  const text =
    'C:\\x\\a.c:1:2: warning: unused\na.py:3: error: bad\nb.md:4:5 MD013 long\na.py:3: note: see\nFound 2 errors';
  expect(readLines(text)).toEqual([
    { file: 'C:\\x\\a.c', line: 1, column: 2, severity: 'warning', message: 'unused' },
    { file: 'a.py', line: 3, severity: 'error', message: 'bad' },
    { file: 'b.md', line: 4, column: 5, severity: 'error', message: 'MD013 long' },
  ]);
});

test("follows SARIF's indirections, and drops what is no finding", () => {
  const at = { message: { text: 'Bad' }, locations: [{ physicalLocation: { artifactLocation: { index: 0 } } }] };
  const run = {
    tool: { driver: { rules: [{ id: 'R1', defaultConfiguration: { level: 'error' } }] } },
    originalUriBaseIds: { SRC: { uri: 'file:///project/' } },
    artifacts: [{ location: { uri: 'a%20b.c', uriBaseId: 'SRC' } }],
    results: [{ ruleIndex: 0 }, { level: 'note' }, { kind: 'pass' }, { suppressions: [{ kind: 'inSource' }] }].map(
      (each) => ({ ...at, ...each }),
    ),
  };
  expect(readSarif(JSON.stringify({ runs: [run] }))).toEqual([
    { file: '/project/a b.c', line: 1, severity: 'error', rule: 'R1', message: 'Bad' },
  ]);
});

test('any finding survives each format', () => {
  const property = fc.property(file, place, place, message, (name, line, column, message) => {
    const file = `/${name}`.replace(/\/+/g, '/');
    const same = [{ file, line, column, message, severity: 'error' }];
    const json = JSON.stringify;
    const encoded = (text) => text.replace(/[%,]/g, encodeURIComponent);
    const physicalLocation = {
      artifactLocation: { uri: pathToFileURL(file).href },
      region: { startLine: line, startColumn: column },
    };
    expect(readLines(`${file}:${line}:${column}: ${message}`)).toMatchObject(same);
    expect(readTsc(`${file}(${line},${column}): error TS1: ${message}`)).toMatchObject(same);
    expect(
      readBiome(`::error title=r,file=${encoded(file)},line=${line},col=${column}::${encoded(message)}`),
    ).toMatchObject(same);
    expect(readEslint(json([{ filePath: file, messages: [{ severity: 2, line, column, message }] }]))).toMatchObject(
      same,
    );
    expect(readRuff(json([{ filename: file, message, location: { row: line, column } }]))).toMatchObject(same);
    expect(
      readOxlint(
        json({ diagnostics: [{ filename: file, severity: 'error', message, labels: [{ span: { line, column } }] }] }),
      ),
    ).toMatchObject(same);
    expect(
      readSarif(
        json({
          runs: [{ results: [{ level: 'error', message: { text: message }, locations: [{ physicalLocation }] }] }],
        }),
      ),
    ).toMatchObject(same);
  });
  fc.assert(property, seeded);
});

test('no text makes a reader throw, and a report that was cut short is no report', () => {
  const readers = [readBiome, readEslint, readLines, readOxlint, readRuff, readSarif, readTsc];
  const anything = fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), (text) => {
    for (const read of readers) expect(() => read(text)).not.toThrow();
  });
  fc.assert(anything, seeded);
  const whole = recorded('json').trim();
  fc.assert(
    fc.property(fc.nat(whole.length - 1), (end) => void expect(jsonIn(whole.slice(0, end))).toBeUndefined()),
    seeded,
  );
});
