import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { checkContract, events, tools } from '@prebrief/testing';
import { describe, expect, test } from 'vitest';
import { found, project, quiet, verdicts } from './fixtures/project.js';
import provider from './index.js';

describe('a command', () => {
  const command = 'echo "$@" >> runs; ! grep -Hn BAD "$@" | sed "s/:[^:]*$/:1: Bad word/" | grep .';
  const words = (files = {}, setup = {}) =>
    project({ 'a.txt': 'BAD old\n', ...files }, { options: { command, extensions: ['txt'] }, ...setup });

  test('keeps the contract', async () => {
    expect(await checkContract(provider, { cwd: words().dir })).toEqual([]);
  });

  test('runs once for a reply, and not for other files, idle commands or a turn without edits', async () => {
    const p = words();
    await p.prompt();
    for (const result of [await p.bash(), await p.stop(), await p.edit({ 'README.md': 'BAD' })])
      expect(result).toMatchObject(quiet);
    expect(p.runs()).toEqual([]);
    await p.edit({ 'b.txt': '', '$(touch made).txt': '' });
    await p.bash();
    await p.stop();
    expect(p.runs()).toEqual(['./$(touch made).txt ./b.txt']);
  });

  test('what was uncommitted at the prompt is old, also when a shell command changes and commits it', async () => {
    const p = words();
    p.write({ 'a.txt': 'BAD old\nBAD mine\n', 'loose.txt': 'BAD loose\n' });
    await p.prompt();
    p.commit('Work', { 'a.txt': 'BAD new\nBAD old\nBAD mine\n', 'loose.txt': 'fine\nBAD loose\n' });
    expect(found(await p.bash())).toEqual(['a.txt:1']);
  });

  test("what the user writes between turns, and what a checkout brings, is not the agent's", async () => {
    const p = words();
    p.git('checkout', '-b', 'theirs');
    p.commit('Theirs', { 'b.txt': 'BAD theirs\n' });
    p.git('checkout', 'main');
    await p.prompt();
    p.write({ 'user.txt': 'BAD user\n' });
    await p.prompt();
    p.git('checkout', 'theirs');
    expect(await p.bash()).toMatchObject(quiet);
    expect(found(await p.edit({ 'b.txt': 'BAD theirs\nBAD new\n' }))).toEqual(['b.txt:2']);
  });

  test('a finding is told once, though its line moves, and holds the turn once', async () => {
    const p = words();
    expect(found(await p.edit({ 'b.txt': 'BAD\n' }))).toEqual(['b.txt:1']);
    expect(await p.edit({ 'b.txt': 'fine\nBAD\n' })).toMatchObject(quiet);
    expect(await p.send({ ...events.prompt(''), automated: true })).toMatchObject(quiet);
    expect((await p.stop()).model).toContain('1 new error in b.txt');
    expect((await p.stop(true)).model).toBe('');
    expect(await p.prompt()).toMatchObject(quiet);
    expect(await p.stop()).toMatchObject(quiet);
  });

  test('declared on Stop alone, it checks the turn and holds it once for each distinct finding', async () => {
    const p = words({}, { on: ['Stop'] });
    await p.prompt();
    await p.edit({ 'b.txt': 'BAD\n' });
    expect(p.runs()).toEqual([]);
    expect(found(await p.stop())).toEqual(['b.txt:1']);
    expect((await p.stop(true)).model).toBe('');
    p.write({ 'b.txt': 'fine\nBAD again\n' });
    await p.bash();
    expect(found(await p.stop(true))).toEqual(['b.txt:2']);
  });

  test('outside git, and for an ignored file, the baseline is the text before the edit', async () => {
    for (const git of [false, true]) {
      const p = words({ 'ignored.txt': 'BAD old\n' }, { git });
      expect(found(await p.edit({ 'ignored.txt': 'BAD old\nBAD new\n' }))).toEqual(['ignored.txt:2']);
    }
  });

  test('with no earlier event, the baseline is HEAD', async () => {
    const p = words();
    p.write({ 'a.txt': 'BAD old\nBAD new\n' });
    expect(found(await p.send(events.afterTools(tools.edit(join(p.dir, 'a.txt')))))).toEqual(['a.txt:2']);
  });

  test('subagents hear about their own files, and the main agent about all', async () => {
    const p = words();
    await p.prompt();
    expect(found(await p.edit({ 'one.txt': 'BAD' }, { agent: { id: 'one' } }))).toEqual(['one.txt:1']);
    expect(found(await p.edit({ 'two.txt': 'BAD' }, { agent: { id: 'two' } }))).toEqual(['two.txt:1']);
    expect(await p.send(events.subagentStop('reader'))).toMatchObject(quiet);
    expect(found(await p.stop())).toEqual(['one.txt:1', 'two.txt:1']);
  });

  test('follows the agent into a worktree, but not into a foreign repository', async () => {
    const p = words();
    p.git('worktree', 'add', 'ignored-tree');
    const inTree = await p.edit({ 'ignored-tree/a.txt': 'BAD old\nBAD new\n' }, { cwd: join(p.dir, 'ignored-tree') });
    expect(found(inTree)).toEqual(['ignored-tree/a.txt:2']);
    const foreign = words();
    foreign.write({ 'b.txt': 'BAD' });
    expect(await p.send(events.afterTools(tools.edit(join(foreign.dir, 'b.txt'))), { cwd: foreign.dir })).toMatchObject(
      quiet,
    );
  });

  test('a flood of findings with one cause is one block; one with many is counted and fits', async () => {
    const many = (body) => Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`many/${n}.txt`, body(n)]));
    const p = words();
    await p.prompt();
    p.write(many(() => 'BAD new\n'.repeat(100)));
    expect((await p.bash()).blocks).toMatchObject([{ summary: '2000 new errors in 20 files (command)' }]);

    const varied = project({}, { options: { command: 'grep -Hn BAD "$@" | sed "s/:BAD/: /"' } });
    const lines = (n) => Array.from({ length: 100 }, (_, line) => `BAD ${n} ${line}\n`).join('');
    const { blocks, user } = await varied.edit(many(lines));
    expect(blocks[0].content.notListed + blocks[0].content.findings.length).toBe(100);
    expect(blocks.at(-1).content.count).toBe(12);
    expect(user).not.toMatch(/cut|left out/i);
  });

  test('the user gets a receipt, in which older findings hold nothing', async () => {
    const p = words();
    await p.prompt();
    expect(await p.edit({ 'a.txt': 'fine\nBAD old\n' })).toMatchObject(quiet);
    const result = await p.stop();
    expect(result).toMatchObject({ model: '', user: 'Checked 1 file: no new lint findings' });
    expect(verdicts(result)).toContain('older a.txt:2 command');
    expect(await p.turn({ 'README.md': 'BAD' })).toEqual([]);
  });

  test('with `hold` off, a finding and its relapse are told, and the turn ends', async () => {
    const p = words({}, { options: { command, hold: false } });
    await p.prompt();
    const told = await p.edit({ 'b.txt': 'BAD\n' });
    expect([told.decision, found(told)]).toEqual(['continue', ['b.txt:1']]);
    expect(await p.bash()).toMatchObject(quiet);
    await p.edit({ 'b.txt': 'fine\n' });
    expect(found(await p.edit({ 'b.txt': 'BAD\n' }))).toEqual(['b.txt:1']);
    expect(await p.stop()).toMatchObject({ model: '', user: 'Checked 1 file: 1 new lint finding' });
  });

  test("what the user writes during a turn, or while the agent plans, is not the agent's", async () => {
    const whole = 'grep -n BAD *.txt | sed "s/:BAD/: /"';
    const p = words({ 'b.txt': '' }, { options: { command: whole } });
    await p.send({ ...events.prompt('Plan'), planning: true });
    p.write({ 'user.txt': 'BAD planning\n' });
    await p.send({ ...events.afterTools(tools.bash('ls')), planning: true });
    expect(await p.send({ ...events.stop(), planning: true })).toMatchObject(quiet);
    await p.prompt();
    await p.edit({ 'b.txt': 'one\n' });
    p.write({ 'user.txt': 'BAD planning\nBAD meanwhile\n' });
    expect(await p.edit({ 'b.txt': 'two\n' })).toMatchObject(quiet);
  });

  test('failing on another file is never clean, and neither is SARIF from a run that broke off', async () => {
    const options = { command: 'grep -q BAD a.txt || exit 0; echo "other.txt:1: Broken"; exit 1' };
    const p = project({ 'a.txt': '' }, { options });
    expect(await p.turn({ 'a.txt': 'BAD' })).toEqual(['failed: 1 new lint finding', 'new other.txt:1 command']);
    expect((await p.turn({ 'a.txt': 'BAD still' }))[0]).toMatch(/^not-checked: .* fails on other.txt/);
    const sarif = JSON.stringify({ runs: [{ invocations: [{ executionSuccessful: false }], results: [] }] });
    const broken = project({}, { options: { command: `echo '${sarif}'` } });
    expect((await broken.turn({ 'a.txt': '' }))[0]).toMatch(/^not-checked: .* gave no report/);
  });

  test('after a time-out, the edit is checked with the next one, also in the next turn', async () => {
    const slow = `if test -e ignored-slow; then sleep 600; fi; ${command}`;
    const p = words({}, { options: { command: slow, timeoutMs: 5000 } });
    p.write({ 'ignored-slow': '' });
    await p.prompt();
    expect(await p.edit({ 'b.txt': 'BAD\n' })).toMatchObject({ outcome: 'late' });
    await p.bash();
    await p.bash();
    rmSync(join(p.dir, 'ignored-slow'));
    await p.prompt();
    expect(found(await p.edit({ 'c.txt': 'BAD\n' }))).toEqual(['b.txt:1', 'c.txt:1']);
  });

  test('a slow one goes on in the background, a later edit ends it, and the stop has both findings', async () => {
    const slow = `echo $$ >> runs; while test -e ignored-slow; do sleep 0.02; done; grep -Hn BAD "$@" | sed "s/:BAD/:1: Bad/"`;
    const p = words({}, { options: { command: slow, waitMs: 0, extensions: ['txt'] } });
    p.write({ 'ignored-slow': '' });
    await p.prompt();
    expect(await p.edit({ 'b.txt': 'BAD\n' })).toMatchObject({ statuses: [{ state: 'running' }] });
    await expect.poll(() => p.runs()[0]).toBeTruthy();
    await p.edit({ 'README.md': '' });
    expect(p.runs().map((pid) => isAlive(Number(pid)))).toEqual([true]);
    await p.edit({ 'c.txt': 'BAD\n' });
    await expect.poll(() => p.runs().map((pid) => isAlive(Number(pid)))).toEqual([false, true]);
    const stop = p.stop();
    rmSync(join(p.dir, 'ignored-slow'));
    expect(found(await stop)).toEqual(['b.txt:1', 'c.txt:1']);
    expect((await stop).statuses).toEqual([{ state: 'failing', summary: '2 new lint findings' }]);
    expect((await stop).notes).toContain(`Ran in .: ${slow}`);
  });

  test('may print SARIF', async () => {
    const options = { command: 'node node_modules/oxlint/bin/oxlint --format sarif "$@"' };
    const p = project({ 'a b.js': 'debugger;\n' }, { options });
    expect(found(await p.edit({ 'a b.js': 'debugger;\neval("x");\n' }))).toEqual(['a b.js:2']);
  });

  test('failing without a finding is a failure, not a pass', async () => {
    const result = await project({}, { options: { command: 'no-such-linter' } }).edit({ 'a.txt': '' });
    expect(result).toMatchObject({ outcome: 'failed', user: expect.stringMatching(/exit code 127.*not found/) });
  });

  test('SARIF that was cut short is a failure', async () => {
    const result = await project({}, { options: { command: `echo '{"runs": [{'` } }).edit({ 'a.txt': '' });
    expect(result).toMatchObject({ outcome: 'failed', user: expect.stringContaining('gave no report') });
  });

  test('one that hangs is a time-out, and its processes end', async () => {
    const p = project({}, { options: { command: 'sleep 600 & echo $! > runs; wait', timeoutMs: 5000 } });
    expect(await p.edit({ 'a.txt': '' })).toMatchObject({
      outcome: 'late',
      user: expect.stringContaining('timeoutMs'),
    });
    await expect.poll(() => isAlive(Number(p.runs()[0]))).toBe(false);
  });
});

test('two entries with the same run make it once, and the receipt says it once', async () => {
  const p = project({ 'a.txt': '' }, { options: { command: 'echo run >> runs' }, on: ['PostToolUse', 'Stop'] });
  await p.prompt();
  await p.edit({ 'a.txt': 'more' });
  expect([(await p.stop()).user, p.runs()]).toEqual(['Checked 1 file: no new lint findings', ['run']]);
});
