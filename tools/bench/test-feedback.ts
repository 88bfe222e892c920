// How long the agent waits for testRunner, in a generated Vitest project.
import { execSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRepository, type Folder, tools } from '@prebrief/testing';
import { type AgentSession, openSession, type Step } from '../verdicts/product/session.js';
import { type Row, ratioRow } from './rows.js';
import { median, timed } from './timing.js';

const TEST_FILES = 20;
const ROUNDS = 3;
/** The model takes at least this long over a reply. It is no part of any figure. */
const THINKING_MS = 2000;
const ENV = { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: '1' };

const source = (n: number, operator: string, note = ''): string =>
  `import { round } from './money.js';\nexport const price = (net: number): number => round(net ${operator} ${n});\n// ${note}\n`;

/** Each module has one test file. */
function createProject(): Folder {
  const modules = Array.from({ length: TEST_FILES }, (_, index) => index + 1).flatMap((n) => [
    [`src/price${n}.ts`, source(n, '+')],
    [
      `src/price${n}.test.ts`,
      `import { expect, it } from 'vitest';\nimport { price } from './price${n}.js';\n` +
        `it('adds ${n}', () => expect(price(1)).toBe(${n + 1}));\n`,
    ],
  ]);
  const project = createRepository({
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': { type: 'module', scripts: { test: 'vitest run' } },
      'src/money.ts': 'export const round = (amount: number): number => Math.round(amount * 100) / 100;\n',
      ...Object.fromEntries(modules),
    },
  });
  const vitest = dirname(createRequire(import.meta.url).resolve('vitest/package.json'));
  mkdirSync(join(project.dir, 'node_modules/.bin'), { recursive: true });
  symlinkSync(vitest, join(project.dir, 'node_modules/vitest'));
  symlinkSync('../vitest/vitest.mjs', join(project.dir, 'node_modules/.bin/vitest'));
  return project;
}

/** Plays a turn and checks its verdict. Gives Prebrief's time for the prompt, each reply and the stop. */
async function timeTurn(session: AgentSession, expected: 'passed' | 'failed', ...steps: Step[]) {
  let wholeMs = await timed(session.prompt);
  let replyMs = 0;
  for (const { call, run } of steps) {
    await sleep(THINKING_MS);
    let agentMs = 0;
    function runTimed(): void {
      const start = performance.now();
      run();
      agentMs = performance.now() - start;
    }
    const ms = await timed(async () => {
      const told = await session.reply([{ call, run: runTimed }]);
      if (/adds \d+/.test(told) !== (expected === 'failed')) throw new Error(`The model was told: "${told}"`);
    });
    replyMs = ms - agentMs;
    wholeMs += replyMs;
  }
  // The stop follows at once, so that no run can hide in a pause.
  wholeMs += await timed(async () => {
    const { verdicts, said } = await session.stop();
    if (verdicts.testRunner?.[0]?.outcome !== expected) throw new Error(`The verdict is not "${expected}":\n${said}`);
  });
  return { wholeMs, replyMs };
}

/** The two sides of each ratio follow each other directly, so that the machine's load hits both alike. */
async function timeRound(project: Folder, session: AgentSession, n: number) {
  const path = `src/price${n}.ts`;
  const edit = (operator: string, note: string): Step => ({
    call: tools.edit(join(project.dir, path)),
    run: () => project.write({ [path]: source(n, operator, note) }),
  });
  const run = (command: string) => () => execSync(command, { cwd: project.dir, env: ENV, stdio: 'pipe' });

  const green = (await timeTurn(session, 'passed', edit('+', 'Harmless'))).wholeMs;
  const command = await timed(run('npm test'));
  const agentsRun = { call: tools.bash('npm test'), run: run('npm test') };
  const afterAgent = (await timeTurn(session, 'passed', edit('+', 'Tested by the agent'), agentsRun)).wholeMs;
  const related = await timed(run(`node_modules/.bin/vitest related ${path} --run`));
  const broken = (await timeTurn(session, 'failed', edit('-', 'Broken'))).replyMs;
  await timeTurn(session, 'passed', edit('+', 'Tested by the agent'));
  return { green, command, afterAgent, related, broken };
}

export async function testFeedback(): Promise<Row[]> {
  const project = createProject();
  const session = await openSession(project.dir, ENV, ['testRunner']);
  try {
    // The first turn of a session has no last result and no warm process.
    const first: Step = {
      call: tools.edit(join(project.dir, 'notes.js')),
      run: () => project.write({ 'notes.js': '\n' }),
    };
    await timeTurn(session, 'passed', first);
    const rounds: Awaited<ReturnType<typeof timeRound>>[] = [];
    for (let n = 1; n <= ROUNDS; n++) rounds.push(await timeRound(project, session, n));
    const time = (name: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[name]));
    return [
      ratioRow(
        'testRunner, the whole wait in a green turn of one edit ÷ `npm test`',
        time('green'),
        time('command'),
        1.2,
      ),
      ratioRow('The same, where the agent has just run `npm test`', time('afterAgent'), time('command'), 0.1),
      ratioRow('A break, from the edit to the model ÷ a cold `vitest related`', time('broken'), time('related'), 0.5),
    ];
  } finally {
    await session.close();
    project.remove();
  }
}
