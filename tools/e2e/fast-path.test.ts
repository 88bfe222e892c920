// hook.sh's way to a running process, in each shell.
import { chmodSync, lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { describe, expect, test } from 'vitest';
import { createSandbox, startHost } from '../rig/index.js';
import { pipeFiles, untilReachable } from '../rig/lines.js';
import { SHELLS } from '../rig/shells.js';

const ECHO = `import fs from 'node:fs';
export default { name: 'echo', async provide({ event, env, state }) {
  const { command, waitMs } = event.tool.input;
  if (waitMs) fs.writeFileSync(env.CLAUDE_PROJECT_DIR + '/began', '');
  await new Promise((resolve) => setTimeout(resolve, waitMs));
  const count = await state.increment('n');
  return { updatedInput: { command, count, mark: env.MARK, locale: env.LC_ALL, ownMark: process.env.MARK } };
} };`;
const context = {
  onPreToolUse: [
    { provider: './echo.mjs', matcher: 'Bash', timeoutMs: 60_000 },
    { provider: 'guardrail', matcher: 'Bash', command: 'git push', deny: 'No pushing' },
  ],
};
/** Notes each start of `prebrief hook`. */
const SPY =
  "if (process.argv[2] === 'hook') require('node:fs').appendFileSync(process.env.HOME + '/starts', 'x');";

async function running({ file, args } = { file: '/bin/sh', args: [] }) {
  const files = { 'echo.mjs': ECHO };
  const sandbox = await createSandbox({
    transport: 'command',
    context,
    files,
    prefix: "it's a $project * ",
  });
  sandbox.home.write({ 'spy.cjs': SPY });
  sandbox.env.NODE_OPTIONS = `--require=${join(sandbox.home.dir, 'spy.cjs')}`;
  const starts = () => lstatSync(join(sandbox.home.dir, 'starts')).size;
  const send = async (input, env = {}) => {
    const { code, stdout, stderr } = await sandbox.run(
      file,
      [...args, '.claude/prebrief/hook.sh', 'PreToolUse'],
      {
        input,
        env: { CLAUDE_PROJECT_DIR: sandbox.dir, ...env },
      },
    );
    // With --posix, bash 3.2 prints this for any script when it inherits SHELLOPTS.
    const complaints = stderr.replace(/^.*: SHELLOPTS: readonly variable\n/, '');
    expect([code, complaints]).toEqual([0, '']);
    const { hookSpecificOutput, systemMessage } = JSON.parse(stdout || '{}');
    return { ...hookSpecificOutput, systemMessage };
  };
  const call = (tool_input, fields = {}, env = {}) => {
    const payload = {
      session_id: 's',
      cwd: sandbox.dir,
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
    };
    return send(JSON.stringify({ ...payload, tool_input, ...fields }), env);
  };
  await call({ command: 'ls' }, {}, { MARK: 'first' });
  await untilReachable(sandbox);
  return { sandbox, starts, send, call };
}

const DENIED = {
  permissionDecision: 'deny',
  permissionDecisionReason: expect.stringContaining('No pushing'),
};
const PUSH = { command: 'git push' };
const pairsIn = (sandbox) => pipeFiles(sandbox).filter((file) => file.endsWith('.in'));

describe.for(SHELLS)('under $name', (shell) => {
  const check = test.skipIf(!shell.file);

  check(
    'events of any size and session pass whole, with no start of Node, and leave no file',
    async () => {
      const { sandbox, starts, call } = await running(shell);
      const mark = `two\nlines = 'é' "\\`;
      const command = `echo ${'%s \\n é😀 $x. '.repeat(10)}`;
      expect(
        (await call({ command }, {}, { MARK: mark, LC_ALL: 'POSIX' })).updatedInput,
      ).toMatchObject({
        command,
        count: 2,
        mark,
        locale: 'POSIX',
      });
      expect((await call({ command }, { session_id: 'other' })).updatedInput).toEqual({
        command,
        count: 1,
      });
      expect(
        await call({ file_path: 'a', content: 'é'.repeat(5e6) }, { tool_name: 'Write' }),
      ).toEqual({});
      const long = `echo ${'x'.repeat(300_000)}`;
      expect((await call({ command: long })).updatedInput.command).toBe(long);
      const unusual = {
        SHELLOPTS: 'allexport:errexit:noglob:nounset:pipefail',
        PREBRIEF_END: '',
      };
      expect(await call({ ...PUSH, padding: long }, {}, unusual)).toMatchObject(DENIED);
      const flood = await Promise.all(Array.from({ length: 20 }, () => call(PUSH)));
      expect(flood).toEqual(flood.map(() => expect.objectContaining(DENIED)));
      expect([starts(), sandbox.sessionPids().length]).toEqual([1, 1]);
      const isFile = (path) => lstatSync(path, { throwIfNoEntry: false })?.isFile();
      await expect.poll(() => pipeFiles(sandbox).filter(isFile)).toEqual([]);
    },
  );

  check('a process that dies between events or during one loses no deny', async () => {
    const { sandbox, call } = await running(shell);
    process.kill(sandbox.sessionPids()[0], 'SIGKILL');
    await expect.poll(() => sandbox.processes()).toEqual([]);
    expect(await call(PUSH)).toMatchObject({
      ...DENIED,
      systemMessage: expect.stringContaining('had died'),
    });
    await untilReachable(sandbox);
    const answer = call({ ...PUSH, waitMs: 2000 });
    await expect.poll(() => sandbox.has('began')).toBe(true);
    process.kill(sandbox.sessionPids()[0], 'SIGKILL');
    expect(await answer).toMatchObject({
      ...DENIED,
      systemMessage: expect.stringContaining('died during an event'),
    });
  });
});

test('in each shell, a stopped process is replaced once, and a slow provider is waited for', async () => {
  const stopped = async (shell) => {
    const { sandbox, call } = await running(shell);
    const [frozen] = sandbox.sessionPids();
    process.kill(frozen, 'SIGSTOP');
    const answers = await Promise.all([
      call(PUSH),
      call({ ...PUSH, padding: 'x'.repeat(200_000) }),
    ]);
    expect(answers).toMatchObject([DENIED, DENIED]);
    expect(sandbox.sessionPids().filter((pid) => pid !== frozen)).toHaveLength(1);
    await expect.poll(() => isAlive(frozen)).toBe(false);
  };
  const slow = async (shell) => {
    const { starts, call } = await running(shell);
    expect([(await call({ command: 'ls', waitMs: 17_000 })).updatedInput.count, starts()]).toEqual([
      2, 1,
    ]);
  };
  await Promise.all(SHELLS.flatMap((shell) => (shell.file ? [stopped(shell), slow(shell)] : [])));
});

test('the folder is private, and comes back when it is removed; bad input and an upgrade go to prebrief hook', async () => {
  const { sandbox, starts, send, call } = await running();
  const parent = dirname(dirname(pipeFiles(sandbox)[0]));
  expect(lstatSync(parent).mode & 0o777).toBe(0o700);
  for (const input of ['', '[1]', '{"cwd'])
    expect((await send(input)).systemMessage).toContain('payload on stdin was ignored');

  rmSync(parent, { recursive: true });
  await call(PUSH);
  await untilReachable(sandbox);
  const before = starts();
  expect([(await call({ command: 'ls' })).updatedInput.count, starts()]).toEqual([3, before]);

  const manifest = 'node_modules/prebrief/package.json';
  sandbox.write({ [manifest]: { ...JSON.parse(sandbox.read(manifest)), version: '1.999.0' } });
  expect((await call(PUSH)).systemMessage).toContain('Another version');

  // The new process is still making its pipes.
  await expect.poll(() => pairsIn(sandbox)).toHaveLength(32);
  rmSync(parent, { recursive: true });
  sandbox.home.write({ 'prebrief-pipes-/theirs': '' });
  chmodSync(parent, 0o777);
  expect([await call(PUSH), await call(PUSH), pipeFiles(sandbox)]).toMatchObject([
    DENIED,
    DENIED,
    [],
  ]);
});

test('a flood that outnumbers the pipes loses no deny, and new pipes are made', async () => {
  const { sandbox, starts, call } = await running();
  const slowPush = { ...PUSH, waitMs: 1000 };
  const flood = await Promise.all(Array.from({ length: 36 }, () => call(slowPush)));
  expect(flood).toEqual(flood.map(() => expect.objectContaining(DENIED)));
  await expect.poll(() => pipeFiles(sandbox).some((file) => file.endsWith('/63.in'))).toBe(true);
  const before = starts();
  expect([await call(PUSH), starts()]).toMatchObject([DENIED, before]);
});

test('pairs that killed scripts have left taken are replaced', async () => {
  const { sandbox, starts, call } = await running();
  const pairs = () => pairsIn(sandbox);
  await expect.poll(pairs).toHaveLength(32);
  for (const pair of pairs()) writeFileSync(pair.replace(/in$/, 'taken'), '');
  expect(await call(PUSH)).toMatchObject(DENIED);
  await expect.poll(pairs).toHaveLength(64);
  expect([await call(PUSH), starts()]).toMatchObject([DENIED, 2]);
});

test('where `env` has no -0, as on an old macOS, the guard holds and the pair is removed', async () => {
  const { sandbox, starts, call } = await running();
  await expect.poll(() => pairsIn(sandbox)).toHaveLength(32);
  const script = '.claude/prebrief/hook.sh';
  sandbox.write({ [script]: sandbox.read(script).replace('env -0', 'env --unknown') });
  expect(await call(PUSH)).toMatchObject({ ...DENIED, systemMessage: 'No pushing' });
  expect(starts()).toBe(2);
  await expect.poll(() => pairsIn(sandbox)).toHaveLength(31);
});

test('sessions that differ in what Node reads at its start share no process', async () => {
  const { sandbox, call } = await running();
  const deny = (reason) => ({
    onPreToolUse: [{ provider: 'guardrail', command: 'ls', deny: reason }],
  });
  sandbox.home.write({ 'rules.json': deny('First home'), 'other/rules.json': deny('Second home') });
  sandbox.write({ '.claude/settings.json': { additionalContext: { extends: ['~/rules.json'] } } });
  const reasonIn = async (session_id, env) =>
    (await call({ command: 'ls' }, { session_id }, env)).permissionDecisionReason;

  expect(await reasonIn('a', { MARK: 'any other variable' })).toContain('First home');
  expect(sandbox.sessionPids()).toHaveLength(1);
  expect(await reasonIn('b', { HOME: join(sandbox.home.dir, 'other') })).toContain('Second home');
  await reasonIn('c', { NODE_EXTRA_CA_CERTS: '/dev/null' });
  expect(sandbox.sessionPids()).toHaveLength(3);
});

test("a session's mod and its hooks reach one process, when the settings set such variables", async () => {
  const env = { NODE_OPTIONS: '--no-deprecation', NODE_EXTRA_CA_CERTS: '/dev/null' };
  // The mod leaves a script at the session's start to the command hook.
  const onSessionStart = [{ provider: 'script', command: 'echo "Started with $NODE_OPTIONS"' }];
  const sandbox = await createSandbox({
    transport: 'mod',
    settings: { env },
    context: { onSessionStart },
  });
  const host = await startHost(sandbox);
  await host.prompt('Hi');
  expect(host.requests[0].text).toContain('Started with --no-deprecation');
  expect([sandbox.sessionPids().length, host.user()]).toEqual([1, '']);
});

test('guards go on while node_modules is gone, and hold up no other call', async () => {
  const { sandbox, call } = await running();
  renameSync(join(sandbox.dir, 'node_modules'), join(sandbox.dir, 'gone'));
  expect(await call(PUSH)).toMatchObject({
    ...DENIED,
    systemMessage: expect.stringContaining('was removed'),
  });
  expect((await call({ command: 'npm install' })).permissionDecision).toBeUndefined();
  expect(await call(PUSH)).toMatchObject({ ...DENIED, systemMessage: 'No pushing' });
});

test('a session ends with its own host, each is told of a loss, and the process ends with the last', async () => {
  const { sandbox, call } = await running();
  const host = sandbox.run('sh', ['-c', 'echo $$ > pid; until [ -f over ]; do sleep 0.1; done']);
  await expect.poll(() => sandbox.has('pid') && sandbox.read('pid')).toMatch(/\n/);
  const inOther = () =>
    call({ command: 'ls' }, { session_id: 'other' }, { CLAUDE_PID: sandbox.read('pid').trim() });
  await inOther();
  process.kill(sandbox.sessionPids()[0], 'SIGKILL');
  await expect.poll(() => sandbox.processes()).toEqual([]);
  const told = [await call(PUSH), await inOther(), await call(PUSH, { session_id: 'new' })];
  expect(told.map(({ systemMessage = '' }) => systemMessage.includes('state was lost'))).toEqual([
    true,
    true,
    false,
  ]);

  sandbox.write({ over: '' });
  await host;
  await expect.poll(() => sandbox.sockets()).toHaveLength(2);
  expect((await call({ command: 'ls' })).updatedInput.count).toBe(2);
  for (const session_id of ['s', 'new']) await sandbox.hook('SessionEnd', { session_id });
  await expect
    .poll(() => [...sandbox.processes(), ...sandbox.sockets(), ...pipeFiles(sandbox)])
    .toEqual([]);
});
