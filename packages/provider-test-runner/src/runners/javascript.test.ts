// Each JavaScript runner, behind `npm test`.
import { describe, expect, it } from 'vitest';
import { javascriptProject, manifest, NODE_22, PROGRAMS, type Programs } from '../../fixtures/javascript.js';

const { vitest, vitest1, vitest5, jest, mocha, ava, bun } = PROGRAMS;
const node = () => NODE_22 ?? '';
const sum = (operator: string): string => `exports.sum = (a, b) => a ${operator} b;\n`;

const ESM = "import assert from 'node:assert'; import code from '../sum.js'; const { sum } = code;";
const COMMON = "const assert = require('node:assert'); const { sum } = require('../sum.js');";
/** The older failure comes first, so a runner that bails out never gets to the other test. */
const tests = (head: string): string => `${head}
it('is old', () => assert.equal(1, 2));
it('adds', () => assert.equal(sum(2, 1), 3));
`;
const VITEST = { 'test/a.test.mjs': tests(`${ESM} import { it } from 'vitest';`) };
const NODE = { 'test/a.test.js': tests(`${COMMON} const { it } = require('node:test');`) };

const RUNNERS: [string, string, Programs, Record<string, string>][] = [
  ['Vitest 1', 'vitest --bail=1', { vitest: vitest1 }, VITEST],
  ['Vitest 4', 'vitest --watch --bail=1', { vitest }, VITEST],
  ['Vitest 5 on Node 22', 'vitest', { vitest: vitest5, node }, VITEST],
  ['Jest', 'jest --watchAll --bail', { jest }, { 'test/a.test.js': tests(COMMON) }],
  [
    'Mocha',
    'mocha --watch --no-warnings',
    { mocha },
    { 'test/a.test.js': tests(COMMON), '.mocharc.json': '{ "bail": true }' },
  ],
  [
    'AVA',
    'ava --fail-fast --serial',
    { ava },
    {
      'test/a.test.js': tests(`${COMMON} const it = require('ava');`),
      'ava.config.cjs': 'module.exports = { failWithoutAssertions: false };',
    },
  ],
  ['node --test', 'node --test --test-reporter=dot', {}, NODE],
  ['node --test on Node 22', 'node --test', { node }, NODE],
  ['bun test', 'bun test', { bun }, { 'test/a.test.js': tests(`${COMMON} const { it } = require('bun:test');`) }],
];

describe.each(RUNNERS)('%s', (_, script, programs, files) => {
  it.skipIf(programs.node && !NODE_22)('tells a break from an older failure', async () => {
    const project = await javascriptProject(
      { 'package.json': manifest(script), 'sum.js': sum('+'), ...files },
      { programs },
    );
    const harmless = await project.turn({ 'sum.js': sum('+ 0 +') });
    expect(harmless).toMatchObject({ outcomes: ['passed'], user: expect.stringContaining('1 test passes') });
    expect(Object.values(harmless.ages)).toEqual(['older']);

    const broken = await project.turn({ 'sum.js': sum('-') });
    expect(broken.isHeld).toBe(true);
    expect(Object.entries(broken.ages)).toEqual([
      [expect.stringMatching(/adds$/), 'new'],
      [expect.stringMatching(/is old$/), 'older'],
    ]);
    expect(broken.model).toMatch(/a\.test\.m?js:3/);
    expect(broken.model).not.toContain('node_modules');
    if (process.env.SHOW) console.log(broken.model, broken.notes);
  });
});
