import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createRepository, events, startSession, tools } from '@prebrief/testing';
import testRunner from '../../packages/provider-test-runner/src/index.js';
import { median } from './timing.js';

const TEST_FILES = 200;
const ROUNDS = 9;

const source = (n: number, operator: string): string =>
  `import { round } from './money.js';\nexport const price = (net: number): number => round(net ${operator} ${n});\n`;

function generateProject(): Record<string, string | object> {
  const modules = Array.from({ length: TEST_FILES }, (_, index) => index + 1).flatMap((n) => [
    [`src/price${n}.ts`, source(n, '+')],
    [
      `src/price${n}.test.ts`,
      `import { expect, it } from 'vitest';\nimport { price } from './price${n}.js';\n` +
        `it('adds ${n}', () => expect(price(1)).toBe(${n + 1}));\n`,
    ],
  ]);
  return {
    '.gitignore': 'node_modules\n',
    'package.json': { type: 'module', scripts: { test: 'vitest' } },
    'src/money.ts': 'export const round = (amount: number): number => Math.round(amount * 100) / 100;\n',
    ...Object.fromEntries(modules),
  };
}

/**
 * Medians from an edit that breaks one test to its verdict: through the warm provider, and from a cold
 * `vitest related`. The two take turns, each round edits another file, and every verdict is checked.
 */
export async function measureTestFeedback(): Promise<{ warmMs: number; coldMs: number }> {
  const project = createRepository({ files: generateProject() });
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: '1' };
  const session = startSession(testRunner, { cwd: project.dir, on: ['PostToolUse'], env });
  const vitest = dirname(createRequire(import.meta.url).resolve('vitest/package.json'));

  const warm = async (n: number, operator: string): Promise<number> => {
    const start = performance.now();
    project.write({ [`src/price${n}.ts`]: source(n, operator) });
    const { model, notes } = await session.send(events.afterTools(tools.edit(join(project.dir, `src/price${n}.ts`))));
    const verdict = operator === '+' ? 'passes again' : `adds ${n}`;
    if (!model.includes(verdict) || !notes.join().includes('(warm)')) throw new Error(`No warm verdict: ${notes}`);
    return performance.now() - start;
  };
  const cold = (n: number): number => {
    const start = performance.now();
    const args = [join(vitest, 'vitest.mjs'), 'related', `src/price${n}.ts`, '--run'];
    const { stdout } = spawnSync(process.execPath, args, { cwd: project.dir, env, encoding: 'utf8' });
    if (!stdout.includes('1 failed')) throw new Error(`No cold verdict: ${stdout}`);
    return performance.now() - start;
  };

  try {
    mkdirSync(join(project.dir, 'node_modules'));
    symlinkSync(vitest, join(project.dir, 'node_modules/vitest'), 'junction');
    const rounds: { warmMs: number; coldMs: number }[] = [];
    for (let n = 1; n <= ROUNDS + 1; n++) {
      rounds.push({ warmMs: await warm(n, '-'), coldMs: cold(n) });
      await warm(n, '+');
    }
    // The first round starts the warm process, and fills the file cache for both.
    const counted = rounds.slice(1);
    return { warmMs: median(counted.map(({ warmMs }) => warmMs)), coldMs: median(counted.map(({ coldMs }) => coldMs)) };
  } finally {
    await session.close();
    project.remove();
  }
}
