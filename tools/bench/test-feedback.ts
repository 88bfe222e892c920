import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createRepository, type Folder, tools } from '@prebrief/testing';
import { openSession } from '../verdicts/product/session.js';
import { median, timed } from './timing.js';

const TEST_FILES = 200;
const ROUNDS = 9;

export interface Timings {
  /** A whole turn whose edit breaks nothing. */
  warmMs: number;
  /** A whole turn whose edit breaks a test, with the run that shows the failure to be new. */
  redMs: number;
  /** `vitest related` after the harmless edit. */
  coldMs: number;
}

/** A source file, with content on which its tests pass and content on which they fail. */
interface Subject {
  path: string;
  sound: string;
  broken: string;
}

/** Medians of the three timings in a Vitest project. They take turns, and every verdict is checked. */
export async function timeFeedback(
  project: Folder,
  env: Record<string, string | undefined>,
  subjectOf: (round: number) => Subject,
): Promise<Timings> {
  const session = await openSession(project.dir, env);
  const turn = (path: string, content: string, expected: 'passed' | 'failed'): Promise<number> =>
    timed(async () => {
      const call = tools.edit(join(project.dir, path), content);
      const { verdicts, said } = await session.turn([{ call, run: () => project.write({ [path]: content }) }]);
      const isNew = verdicts.some(({ failures = [] }) => failures.some(({ age }) => age === 'new'));
      if (verdicts[0]?.outcome !== expected || isNew !== (expected === 'failed')) {
        throw new Error(`The verdict on ${path} is not "${expected}": ${JSON.stringify(verdicts)}\n${said}`);
      }
    });
  const cold = (path: string): Promise<number> =>
    timed(() => {
      const args = [join(project.dir, 'node_modules/vitest/vitest.mjs'), 'related', path, '--run'];
      const { status, stdout } = spawnSync(process.execPath, args, { cwd: project.dir, env, encoding: 'utf8' });
      if (status !== 0 || !/\d+ passed/.test(stdout)) throw new Error(`No cold verdict: ${stdout}`);
    });

  try {
    const rounds: Timings[] = [];
    for (let round = 1; round <= ROUNDS + 1; round++) {
      const { path, sound, broken } = subjectOf(round);
      const warmMs = await turn(path, `${sound}// Harmless ${round}\n`, 'passed');
      const coldMs = await cold(path);
      // The user's edit between turns: no run has seen this content, so none can stand in for the before-run.
      project.write({ [path]: `${sound}// Unseen ${round}\n` });
      const redMs = await turn(path, `${broken}// Breaking ${round}\n`, 'failed');
      await turn(path, sound, 'passed');
      rounds.push({ warmMs, redMs, coldMs });
    }
    // The first round starts the warm process, and fills the file cache for both.
    const medianOf = (name: keyof Timings): number => median(rounds.slice(1).map((timings) => timings[name]));
    return { warmMs: medianOf('warmMs'), redMs: medianOf('redMs'), coldMs: medianOf('coldMs') };
  } finally {
    await session.close();
  }
}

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

/** The timings in a generated project, where each round edits another file, which one test imports. */
export async function measureTestFeedback(): Promise<Timings> {
  const project = createRepository({ files: generateProject() });
  const vitest = dirname(createRequire(import.meta.url).resolve('vitest/package.json'));
  try {
    mkdirSync(join(project.dir, 'node_modules'));
    symlinkSync(vitest, join(project.dir, 'node_modules/vitest'), 'junction');
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: '1' };
    return await timeFeedback(project, env, (n) => ({
      path: `src/price${n}.ts`,
      sound: source(n, '+'),
      broken: source(n, '-'),
    }));
  } finally {
    project.remove();
  }
}
