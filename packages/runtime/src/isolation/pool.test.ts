import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isAlive } from '@prebrief/kit/process';
import { createFolder, events } from '@prebrief/testing';
import { buildSync } from 'esbuild';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { IDLE_MS } from './activity.js';
import { ProviderPool } from './pool.js';

const built = createFolder({ 'package.json': { version: '1.5.0' } });
const worker = join(built.dir, 'dist/worker.cjs');
const resolveDir = fileURLToPath(new URL('.', import.meta.url));
const stdin = {
  contents: "import { serveProviders } from './worker.js'; serveProviders();",
  resolveDir,
};
buildSync({ stdin, bundle: true, platform: 'node', outfile: worker });
afterAll(built.remove);

const source = (name, traits) => `import fs from 'node:fs';
  fs.appendFileSync('loads', '${name}');
  export default { name: '${name}', ${traits}
    async provide({ event, keep, push, cwd }) {
      await keep('k', () => 1, () => fs.writeFileSync(cwd + '/released-${name}', ''));
      while (event.prompt === 'Wait' && !fs.existsSync(cwd + '/go')) await new Promise((go) => setTimeout(go, 10));
      if (event.prompt === 'Push') process.once('SIGUSR2', () => push({}));
      return process.pid;
    } };`;

/** A pool with the providers `a` and `b`, whose runs give their process's id. */
function open({ traits = '' } = {}) {
  const files = ['a', 'b'].flatMap((name) => [
    [`${name}/package.json`, { type: 'module' }],
    [`${name}/index.js`, source(name, traits)],
  ]);
  const folder = createFolder(Object.fromEntries(files));
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  const pool = new ProviderPool({ projectDir: folder.dir, cliDir: built.dir }, process.env);
  onTestFinished(async () => {
    await pool.close();
    vi.useRealTimers();
    folder.remove();
  });
  const entry = (name) => ({ provider: `./${name}`, scope: 'project' });
  const pushed = vi.fn(async () => {});
  return {
    folder,
    pushed,
    open: (name, isOwnEvent) => pool.open(entry(name), isOwnEvent),
    async run(name, event = events.prompt('Hi')) {
      const provider = await pool.open(entry(name), true);
      const call = { event, options: {}, env: {}, cwd: folder.dir };
      return Number(
        await provider.provide(
          call,
          { outlet: { key: name, push: pushed } },
          new AbortController().signal,
        ),
      );
    },
    retain: (names, state) => pool.retain(names.map(entry), () => state && { state, summary: '' }),
    close: () => pool.close(),
    isReleased: (name) => existsSync(join(folder.dir, `released-${name}`)),
  };
}

/** Not `expect.poll`, which would move the clock. */
async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

test('an event that ends after the pool was closed starts no timer', async () => {
  const pool = open();
  pool.retain(['a']);
  await pool.close();
  const setInterval = vi.spyOn(globalThis, 'setInterval');
  onTestFinished(() => setInterval.mockRestore());
  pool.retain(['a']);
  expect(setInterval).not.toHaveBeenCalled();
});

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

/**
 * Installs a provider that tells where it runs, and gives a function that opens a session with it.
 */
function install(packageName, manifest) {
  const folder = createFolder({
    [`node_modules/${packageName}/package.json`]: {
      name: packageName,
      version: '1.5.0',
      type: 'module',
      ...manifest,
    },
    [`node_modules/${packageName}/index.js`]: `let runs = 0;
      export default { name: 'p', provide: async ({ keep }) =>
        ({ pid: process.pid, runs: ++runs, kept: ++(await keep('k', () => ({ n: 0 }))).n, own: process.env.OWN }) };`,
  });
  onTestFinished(folder.remove);
  return (provider = packageName) => {
    const pool = new ProviderPool(
      { projectDir: folder.dir, cliDir: built.dir },
      { ...process.env, OWN: 'mine' },
    );
    onTestFinished(() => pool.close());
    return async () => {
      const { provide } = await pool.open({ provider, scope: 'project' }, true);
      const call = { event: events.prompt('Hi'), options: {} };
      return JSON.parse(
        await provide(call, { outlet: { key: 'p' } }, new AbortController().signal),
      );
    };
  };
}

test('one of ours is loaded once in this process, and each session has its own keep', async () => {
  const openSession = install('@prebrief/provider-p', {});
  const first = openSession();
  await first();
  expect(await first()).toEqual({ pid: process.pid, runs: 2, kept: 2 });
  expect(await openSession()()).toEqual({ pid: process.pid, runs: 3, kept: 1 });
});

test.each([
  [
    'that asks to share',
    'prebrief-provider-p',
    { prebrief: { shareProcess: true, work: 'light' } },
  ],
  ['that takes our name in its manifest', 'prebrief-provider-p', { name: '@prebrief/provider-p' }],
  ['that is installed under our name', '@prebrief/provider-p', { name: 'prebrief-provider-p' }],
  ['of ours from another release', '@prebrief/provider-p', { version: '1.4.0' }],
  ['that is named by its path', '@prebrief/provider-p', {}, './node_modules/@prebrief/provider-p'],
])(
  "a package %s gets a child, with its session's environment",
  async (_, packageName, manifest, path) => {
    const { pid, own } = await install(packageName, manifest)(path)();
    expect([pid === process.pid, own]).toEqual([false, 'mine']);
  },
);

test('an idle one ends with no event, and only its own event starts it again, before its run', async () => {
  const pool = open();
  const first = await pool.run('a');
  pool.retain(['a']);
  vi.advanceTimersByTime(IDLE_MS - 60_000);
  expect(await pool.run('a')).toBe(first);
  vi.advanceTimersByTime(IDLE_MS + 60_000);
  await until(() => !isAlive(first));
  const loads = () => readFileSync(join(pool.folder.dir, 'loads'), 'utf8');
  await pool.open('a', false);
  expect(loads()).toBe('a');
  await pool.open('a', true);
  expect(loads()).toBe('aa');
  expect(await pool.run('a')).not.toBe(first);
  expect(loads()).toBe('aa');
});

test.each([
  ['with work in the background', '', events.stop(), 'running', true],
  ['that tracks edits, in a turn', 'tracksEdits: true,', events.prompt('Hi'), undefined, true],
  [
    'that tracks edits, with a failure standing',
    'tracksEdits: true,',
    events.stop(),
    'failing',
    true,
  ],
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
