import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isAlive } from '@prebrief/kit/process';
import { createFolder, events } from '@prebrief/testing';
import { buildSync } from 'esbuild';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { IDLE_MS } from './activity.js';
import { ProviderPool } from './pool.js';

const built = createFolder();
const worker = join(built.dir, 'worker.cjs');
const resolveDir = fileURLToPath(new URL('.', import.meta.url));
const stdin = { contents: "import { serveProviders } from './worker.js'; serveProviders();", resolveDir };
buildSync({ stdin, bundle: true, platform: 'node', outfile: worker });
afterAll(built.remove);

const source = (name, traits) => `import fs from 'node:fs';
  export default { name: '${name}', ${traits}
    async provide({ event, keep, push, cwd }) {
      await keep('k', () => 1, () => fs.writeFileSync(cwd + '/released-${name}', ''));
      while (event.prompt === 'Wait' && !fs.existsSync(cwd + '/go')) await new Promise((go) => setTimeout(go, 10));
      if (event.prompt === 'Push') process.once('SIGUSR2', () => push({}));
      return process.pid;
    } };`;

/** A pool with the providers `a` and `b`, whose runs give their process's id. */
function open({ shareProcess = false, traits = '' } = {}) {
  const files = ['a', 'b'].flatMap((name) => [
    [`${name}/package.json`, { type: 'module', prebrief: { shareProcess } }],
    [`${name}/index.js`, source(name, traits)],
  ]);
  const folder = createFolder(Object.fromEntries(files));
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  const children = [];
  const pool = new ProviderPool({ projectDir: folder.dir, cliDir: folder.dir }, () => {
    children.push(spawn(process.execPath, [worker], { stdio: ['ignore', 'ignore', 'pipe', 'ipc'] }));
    return children.at(-1);
  });
  onTestFinished(async () => {
    await pool.close();
    vi.useRealTimers();
    folder.remove();
  });
  const entry = (name) => ({ provider: `./${name}`, scope: 'project' });
  const pushed = vi.fn(async () => {});
  return {
    folder,
    children,
    pushed,
    open: (name, isOwnEvent) => pool.open(entry(name), isOwnEvent),
    async run(name, event = events.prompt('Hi')) {
      const provider = await pool.open(entry(name), true);
      const call = { event, options: {}, env: {}, cwd: folder.dir };
      return Number(
        await provider.provide(call, { outlet: { key: name, push: pushed } }, new AbortController().signal),
      );
    },
    retain: (names, state) => pool.retain(names.map(entry), () => state && { state, summary: '' }),
    isReleased: (name) => existsSync(join(folder.dir, `released-${name}`)),
  };
}

/** Not `expect.poll`, which would move the clock. */
async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

test('a removed provider releases what it kept and its process ends, but not in the middle of a run', async () => {
  const pool = open();
  const [a, b] = [await pool.run('a'), await pool.run('b')];
  const waiting = pool.run('a', events.prompt('Wait'));
  await pool.run('b');
  pool.retain(['b']);
  pool.folder.write({ go: '' });
  expect(await waiting).toBe(a);
  pool.retain(['b']);
  await until(() => !isAlive(a));
  expect([pool.isReleased('a'), await pool.run('b')]).toEqual([true, b]);
});

test('one that shares a process leaves it to the others, and the last ends it', async () => {
  const pool = open({ shareProcess: true });
  const shared = await pool.run('a');
  await pool.run('b');
  pool.retain(['b']);
  await until(() => pool.isReleased('a'));
  expect([pool.isReleased('b'), await pool.run('b')]).toEqual([false, shared]);
  pool.retain([]);
  await until(() => !isAlive(shared));
  expect(await pool.run('a')).toBe(await pool.run('b'));
});

test('an idle one ends with no event, and only its own event starts it again, before its run', async () => {
  const pool = open();
  const first = await pool.run('a');
  pool.retain(['a']);
  vi.advanceTimersByTime(IDLE_MS - 60_000);
  expect(await pool.run('a')).toBe(first);
  vi.advanceTimersByTime(IDLE_MS + 60_000);
  await until(() => !isAlive(first));
  await pool.open('a', false);
  expect(pool.children).toHaveLength(1);
  await pool.open('a', true);
  expect(pool.children).toHaveLength(2);
  expect(await pool.run('a')).toBe(pool.children[1].pid);
});

test.each([
  ['with work in the background', '', events.stop(), 'running', true],
  ['that tracks edits, in a turn', 'tracksEdits: true,', events.prompt('Hi'), undefined, true],
  ['that tracks edits, with a failure standing', 'tracksEdits: true,', events.stop(), 'failing', true],
  ['that tracks edits, after a turn', 'tracksEdits: true,', events.stop(), 'passing', false],
])('after an hour, a provider %s', async (_, traits, event, state, stays) => {
  const pool = open({ traits });
  const first = await pool.run('a', event);
  pool.retain(['a'], state);
  vi.advanceTimersByTime(6 * IDLE_MS);
  expect((await pool.run('a')) === first).toBe(stays);
});

test('a push counts as use', async () => {
  const pool = open();
  const first = await pool.run('a', events.prompt('Push'));
  pool.retain(['a']);
  vi.advanceTimersByTime(IDLE_MS - 60_000);
  process.kill(first, 'SIGUSR2');
  await until(() => pool.pushed.mock.calls.length > 0);
  vi.advanceTimersByTime(IDLE_MS - 60_000);
  expect(await pool.run('a')).toBe(first);
});
