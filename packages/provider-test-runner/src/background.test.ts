import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { endTree, isAlive } from '@prebrief/kit/process';
import { createFolder, events } from '@prebrief/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { add, failuresOf, NODE_PROJECT, nodeTest, typesOf, workshop } from '../fixtures/workshop.js';

const PATIENCE = { timeout: 90_000, interval: 10 };

/** Its test, having loaded math.js, notes its process and waits until the gate is open. */
function slowShop(waitsIf = 'true') {
  const gate = createFolder({ pids: '' });
  onTestFinished(gate.remove);
  const [pids, open] = ['pids', 'open'].map((name) => JSON.stringify(join(gate.dir, name)));
  const body = `if (${waitsIf}) appendFileSync(${pids}, process.pid + ' ');
    while (${waitsIf} && !existsSync(${open})) await new Promise((done) => setTimeout(done, 10));
    assert.equal(add(2, 3), 5);`;
  const test = nodeTest(body, "import { existsSync } from 'node:fs'; import { add } from './math.js';");
  const shop = workshop({ ...NODE_PROJECT, 'cart.test.js': test }, { options: { waitMs: 0 } });
  return {
    ...shop,
    gate: gate.dir,
    open: () => gate.write({ open: '' }),
    pid: (nth) => vi.waitUntil(() => Number(readFileSync(join(gate.dir, 'pids'), 'utf8').split(' ')[nth]), PATIENCE),
  };
}

it('a superseded run is ended, its file is still tested, and the failure comes with the next event', async () => {
  const shop = slowShop();
  expect(typesOf(await shop.edit({ 'math.js': add('-') }))).toEqual(['check_running']);
  const first = await shop.pid(0);
  await shop.edit({ 'other.test.js': `\n${nodeTest('', '')}` });
  await shop.pid(1);
  expect(isAlive(first)).toBe(false);
  shop.open();
  let push = await shop.nextPush();
  while (!push.news.blocks) push = await shop.nextPush();
  expect(push.statuses).toEqual([{ state: 'failing', summary: '1 new test failure' }]);
  expect(failuresOf(await shop.shell(() => {}))).toMatchObject([{ actual: '-1' }]);
  expect(await shop.receipt()).toBe('Checked 2 files: 1 new test failure');
});

it('the end of the turn waits for the run on the last edit, and hears nothing of the one before', async () => {
  const shop = slowShop();
  await shop.edit({ 'math.js': add('-') });
  await shop.pid(0);
  await shop.edit({ 'math.js': add('*') });
  await shop.pid(1);
  const stop = shop.send(events.stop());
  shop.open();
  expect(failuresOf(await stop)).toMatchObject([{ actual: '6' }]);
});

it('an edit to a document that no test uses leaves the run alone', async () => {
  const shop = slowShop();
  await shop.edit({ 'math.js': add('-') });
  const pid = await shop.pid(0);
  await shop.edit({ 'README.md': '# Shop' });
  expect(isAlive(pid)).toBe(true);
  shop.open();
  expect(await shop.receipt()).toMatch(/1 new test failure$/);
});

/** Its command takes over a second to fail, and counts its runs. */
function countingShop(fails) {
  const counter = createFolder({ runs: '' });
  onTestFinished(counter.remove);
  const file = join(counter.dir, 'runs');
  const command = `RUNS='${file}'; echo >> $RUNS; if ${fails}; then sleep 1.1; exit 1; fi`;
  return { ...workshop({ state: '' }, { options: { command, waitMs: 0 } }), count: () => statSync(file).size };
}

it('a slow failure is told after two passes, and repeated before it holds the turn', async () => {
  const shop = countingShop('test -s state');
  await shop.edit({ state: 'broken' });
  let push = await shop.nextPush();
  while (!push.news.blocks) push = await shop.nextPush();
  expect(failuresOf(await shop.shell(() => {}))).toMatchObject([{ note: expect.stringContaining('one run') }]);
  expect(shop.count()).toBe(2);
  expect((await shop.send(events.stop())).model).toMatch(/the test run fails|exited with code 1/);
  expect(await shop.send(events.stop(true))).toMatchObject({ model: '', user: 'Checked 1 file: 1 new test failure' });
});

it.each([
  ['the turn', {}, events.stop()],
  ['a subagent', { agent: { id: 'one' } }, { ...events.stop(), name: 'SubagentStop', agent: { id: 'one' } }],
])('a slow flaky test does not hold %s', async (_, more, stop) => {
  const shop = countingShop('test "$(wc -l < $RUNS)" = 1');
  await shop.edit({ state: 'changed' }, more);
  const { model, user } = await shop.send(stop);
  expect([model, shop.count()]).toEqual(['', 3]);
  expect(user || (await shop.receipt())).toBe('Checked 1 file: no new test failures (1 flaky)');
});

it('what is told only once is not lost when an edit withdraws it', async () => {
  const shop = workshop({ ...NODE_PROJECT, 'math.js': add('-') }, { options: { waitMs: 0 } });
  for (const comment of ['// One.', '// Two.']) {
    expect(typesOf(await shop.edit({ 'math.js': `${comment}\n${add('-')}` }))).not.toContain('older_test_failures');
    let push = await shop.nextPush();
    while (!push.news.blocks) push = await shop.nextPush();
  }
  expect(typesOf(await shop.shell(() => {}))).toEqual(['older_test_failures']);
});

it('a run in the background ends with the session', async () => {
  const shop = slowShop();
  await shop.edit({ 'math.js': add('-') });
  const pid = await shop.pid(0);
  await shop.close();
  await expect.poll(() => isAlive(pid)).toBe(false);
});

it("killing the provider during a run on the earlier content leaves the user's tree, index and stash alone", async () => {
  const shop = slowShop('add(2, 3) === 5');
  shop.write({ 'other.test.js': '// Stashed.' });
  shop.git('stash');
  shop.write({ 'staged.txt': 'staged', 'math.js': `// Mine.\n${add('+')}` });
  shop.git('add', 'staged.txt');
  const everything = () =>
    Object.fromEntries(
      readdirSync(shop.dir, { recursive: true })
        .filter((name) => name !== 'runs.log' && statSync(shop.path(name)).isFile())
        .map((name) => [name, readFileSync(shop.path(name), 'latin1')]),
    );
  const expected = { ...everything(), 'math.js': add('-') };
  const script = fileURLToPath(new URL('../fixtures/one-edit.mjs', import.meta.url));
  const env = { PATH: process.env.PATH, TMPDIR: shop.gate };
  const child = spawn(process.execPath, [script, 'math.js', add('-')], { cwd: shop.dir, env, detached: true });
  const exited = once(child, 'exit');
  await shop.pid(0).finally(() => endTree(child.pid));
  expect(await exited).toEqual([null, 'SIGKILL']);
  expect(everything()).toEqual(expected);
});
