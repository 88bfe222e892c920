import { spawn } from 'node:child_process';
import { chmodSync, chownSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { describe, expect, test } from 'vitest';
import { createSandbox, occurrences, runHost, startHost, TRANSPORTS, use } from '../rig/index.js';
import { countResumptions, untilResumed } from '../rig/resumptions.js';

const provider = (body, imports = '') =>
  `${imports}\nexport default { name: 'p', async provide({ event, state }) { ${body} } };`;
const COUNTER = provider(
  `return [{ type: 'count', label: 'Count', content: 'count=' + (await state.increment('n')) + ';' }];`,
);
const BASH = { tool_name: 'Bash', tool_input: { command: 'ls' }, tool_use_id: 't' };
const counting = (setup = {}) =>
  createSandbox({
    context: { onUserPromptSubmit: ['./count.mjs'] },
    files: { 'count.mjs': COUNTER },
    ...setup,
  });
const prompt = (sandbox, fields = {}, env = {}) =>
  sandbox.hook('UserPromptSubmit', { prompt: 'Hi', ...fields }, env);

const FAULTS = {
  throws: [`throw new Error('Boom')`, /failed: Boom/],
  'never answers': [
    'await new Promise(() => {})',
    /did not answer within 2000 ms.*timeoutMs/,
    2000,
  ],
  spins: ['for (;;);', /did not answer within 2000 ms/, 2000],
  'blocks in a native call': [
    `(await import('node:child_process')).execSync('sleep 600')`,
    /did not answer/,
    2000,
  ],
  backtracks: [`/^(a+)+$/.test('a'.repeat(60) + 'b')`, /did not answer/, 2000],
  exits: ['process.exit(3)', /exit code 3/],
  'runs out of memory': [
    'for (const all = []; ; ) all.push(new Array(1e6).fill(0.5));',
    /ran out of memory/,
  ],
  'returns 100 MB': [
    `return [{ type: 't', label: 'l', content: 'x'.repeat(100 * 2 ** 20) }]`,
    /100 MB; the limit is 32 MB/,
  ],
  'returns a cycle': [
    `const c = {}; c.c = c; return [{ type: 't', label: 'l', content: c }]`,
    /not plain JSON/,
  ],
  'returns nonsense': [`return { blokcs: [] }`, /Did you mean "blocks"/],
};

describe('a provider that', () => {
  test.each(Object.entries(FAULTS))(
    '%s costs only its own blocks, is told once, and blocks as a guard',
    async (_, [body, told, timeoutMs = 60_000]) => {
      const bad = { provider: './bad.mjs', timeoutMs };
      const context = {
        onUserPromptSubmit: [bad, './count.mjs', 'gitBranch'],
        onPreToolUse: [{ ...bad, onFailure: 'block' }],
      };
      const sandbox = await createSandbox({
        context,
        files: { 'bad.mjs': provider(body), 'count.mjs': COUNTER },
      });
      const first = await prompt(sandbox);
      expect(first.user).toMatch(told);
      expect(first.model).toMatch(/prebrief Hook problem[\s\S]*count=1;[\s\S]*prebrief Git branch/);
      expect(first.output.decision).toBeUndefined();
      const second = await prompt(sandbox);
      expect([second.user, occurrences(second.model, '<prebrief '), second.model]).toEqual([
        '',
        1,
        expect.stringContaining('count=2;'),
      ]);
      const { output } = await sandbox.hook('PreToolUse', BASH);
      expect(output.hookSpecificOutput).toMatchObject({
        permissionDecision: 'deny',
        permissionDecisionReason: expect.stringMatching(told),
      });
      await sandbox.hook('SessionEnd');
      await expect.poll(() => sandbox.processes()).toEqual([]);
    },
  );

  test('prints, or rejects after it has answered, still delivers, and the rejection is told once', async () => {
    const body = `console.log('{"decision":"block"}'); console.error('noise');
      setTimeout(() => { fs.writeFileSync('rejected', ''); Promise.reject(new Error('Later')); }, 50);
      return [{ type: 't', label: 'l', content: 'Delivered' }];`;
    const sandbox = await counting({
      files: { 'count.mjs': provider(body, "import fs from 'node:fs';") },
    });
    const results = [await prompt(sandbox)];
    await expect.poll(() => sandbox.has('rejected')).toBe(true);
    results.push(await prompt(sandbox), await prompt(sandbox));
    expect(
      results.map(({ model, output }) => model.includes('Delivered') && !output.decision),
    ).toEqual([true, true, true]);
    for (const audience of ['user', 'model'])
      expect(occurrences(results.map((each) => each[audience]).join(), 'Later')).toBe(1);
  });

  test.each(['the session ends', 'the session process is killed'])(
    'leaves a child behind and spins loses both when %s',
    async (ending) => {
      const body = `fs.writeFileSync('child', String(spawn('sleep', ['600']).pid)); 
        setInterval(() => { if (fs.existsSync('answered')) { fs.writeFileSync('spinning', ''); for (;;); } }, 10);`;
      const sandbox = await counting({
        files: {
          'count.mjs': provider(
            body,
            "import fs from 'node:fs'; import { spawn } from 'node:child_process';",
          ),
        },
      });
      await prompt(sandbox);
      const child = Number(sandbox.read('child'));
      expect(isAlive(child)).toBe(true);
      sandbox.write({ answered: '' });
      await expect.poll(() => sandbox.has('spinning')).toBe(true);
      if (ending === 'the session ends') await sandbox.hook('SessionEnd');
      else process.kill(sandbox.sessionPids()[0], 'SIGKILL');
      await expect.poll(() => [isAlive(child), sandbox.processes()]).toEqual([false, []]);
    },
  );

  test.each([
    [{}, 2],
    [{ onFailure: 'block' }, 4],
  ])('is late again and again, with %j, runs %i times in four events', async (more, runs) => {
    const body = `fs.appendFileSync('runs', 'x'); await new Promise(() => {});`;
    const context = { onUserPromptSubmit: [{ provider: './slow.mjs', timeoutMs: 500, ...more }] };
    const sandbox = await createSandbox({
      context,
      files: { 'slow.mjs': provider(body, "import fs from 'node:fs';") },
    });
    for (let event = 0; event < 4; event++) await prompt(sandbox);
    expect(sandbox.read('runs')).toHaveLength(runs);
  });

  test.each(['for (;;);', 'process.exit(1)'])(
    'asks to share a process and does %s takes no neighbour along',
    async (body) => {
      const context = {
        onSessionStart: [
          { provider: 'bad', timeoutMs: 8000 },
          { provider: 'gitBranch', timeoutMs: 30_000 },
        ],
      };
      const sandbox = await createSandbox({ context });
      sandbox.write({
        'node_modules/prebrief-provider-bad/package.json': {
          type: 'module',
          prebrief: { shareProcess: true },
        },
        'node_modules/prebrief-provider-bad/index.js': provider(body),
      });
      expect((await sandbox.hook('SessionStart')).user).toMatch(
        /^Briefing Claude: On branch feature\/login\.\nPrebrief: bad [^\n]+$/,
      );
    },
  );

  test('is edited, or newly installed, counts from the next event', async () => {
    const files = {
      'count.mjs': provider(
        `return [{ type: 't', label: 'l', content: word }]`,
        "import { word } from './word.mjs';",
      ),
      'word.mjs': "export const word = 'one';",
    };
    const sandbox = await createSandbox({
      context: { onUserPromptSubmit: ['./count.mjs', 'late'] },
      files,
    });
    expect((await prompt(sandbox)).model).toMatch(/not installed[\s\S]*\none\n/);
    sandbox.write({
      'word.mjs': "export const word = 'two';",
      'node_modules/prebrief-provider-late/package.json': { type: 'module' },
      'node_modules/prebrief-provider-late/index.js': COUNTER,
    });
    expect((await prompt(sandbox)).model).toMatch(/\ntwo\n[\s\S]*count=1;/);
  });
});

describe.each(['light', 'heavy'])('one of ours whose work is %s', (work) => {
  /** Installs a provider as one of ours. */
  async function withOurs(body) {
    const onUserPromptSubmit = [{ provider: 'bad', timeoutMs: 4000 }, './count.mjs'];
    const sandbox = await counting({ context: { onUserPromptSubmit } });
    const { version } = JSON.parse(sandbox.read('node_modules/prebrief/package.json'));
    const name = '@prebrief/provider-bad';
    sandbox.write({
      [`node_modules/${name}/package.json`]: { name, version, type: 'module', prebrief: { work } },
      [`node_modules/${name}/index.js`]: provider(body, "import fs from 'node:fs';"),
    });
    return sandbox;
  }

  test('and that raises stray errors is survived, and only its own session hears of them', async () => {
    const sandbox = await withOurs(`if (event.prompt !== 'Fail') return;
      Promise.reject(new Error('Rejected'));
      await new Promise((go) => setTimeout(() => { setTimeout(go); throw new Error('Thrown'); }));`);
    await prompt(sandbox, { session_id: 'other' });
    expect((await prompt(sandbox, { prompt: 'Fail' })).user).toMatch(
      /bad raised an error.*Rejected[\s\S]*Thrown/,
    );
    const other = await prompt(sandbox, { session_id: 'other' });
    expect([other.user, other.model]).toEqual(['', expect.stringContaining('count=2;')]);
  });

  test('and that takes the process down runs in a child from then on, and costs only its own blocks', async () => {
    const sandbox = await withOurs(`process.kill(process.pid, 'SIGKILL')`);
    const first = await prompt(sandbox);
    expect([first.user, first.model]).toEqual([
      expect.stringContaining('bad was killed by SIGKILL'),
      expect.stringContaining('count=1;'),
    ]);
    expect((await prompt(sandbox)).model).toContain('count=2;');
    expect((await prompt(sandbox, { session_id: 'other' })).user).not.toContain('died');
  });

  test('and that spins loses its process, and runs in a child from then on', async () => {
    const sandbox = await withOurs(`if (event.prompt === 'Spin') for (;;);
      return [{ type: 't', label: 'l', content: 'pid=' + process.pid }];`);
    const pidOfRun = async () => Number(/pid=(\d+)/.exec((await prompt(sandbox)).model)[1]);
    const first = await pidOfRun();
    expect(sandbox.sessionPids()).toEqual([first]);
    const { user, model } = await prompt(sandbox, { prompt: 'Spin' });
    expect([user, model]).toEqual([
      expect.stringContaining('bad did not answer'),
      expect.stringContaining('count='),
    ]);
    await expect.poll(() => isAlive(first)).toBe(false);
    const later = await pidOfRun();
    expect(sandbox.sessionPids()).not.toContain(later);
  });
});

test("a guardrail's pattern that backtracks without end spares the other guardrails", async () => {
  const onPreToolUse = [
    { provider: 'guardrail', pattern: '^(a+)+$', warn: 'Never' },
    { provider: 'guardrail', pattern: 'b$', deny: 'Ends in b' },
  ];
  const { output, user } = await (await createSandbox({ context: { onPreToolUse } })).hook(
    'PreToolUse',
    {
      ...BASH,
      tool_input: { command: `${'a'.repeat(60)}b` },
    },
  );
  expect(output.hookSpecificOutput.permissionDecisionReason).toBe('Ends in b');
  expect(user).toContain('was stopped after');
});

describe("the project's process", () => {
  // A busy machine can pause a process after it has created its socket, and before it listens.
  const SLOW_TO_LISTEN = `
    const { prototype } = process.binding('pipe_wrap').Pipe;
    const { listen } = prototype;
    prototype.listen = function (...args) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
      return listen.apply(this, args);
    };`;

  // It can also pause a client that has found a socket dead, before the client removes it.
  const SLOW_TO_REMOVE = `
    const fs = require('node:fs');
    const { rmSync } = fs;
    if (process.env.IS_SLOW) fs.rmSync = (...args) => {
      fs.writeFileSync('paused', '');
      while (!fs.existsSync('go-on')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      return rmSync(...args);
    };`;

  test.each([
    ['listens at once', ''],
    ['is slow to listen', SLOW_TO_LISTEN],
  ])('is one for 50 racing first events if it %s, and loses no count', async (_, preload) => {
    const sandbox = await counting({
      context: { onUserPromptSubmit: [{ provider: './count.mjs', timeoutMs: 60_000 }] },
    });
    sandbox.write({ 'first.cjs': preload });
    const env = { NODE_OPTIONS: `--require ${join(sandbox.dir, 'first.cjs')}` };
    const results = await Promise.all(Array.from({ length: 50 }, () => prompt(sandbox, {}, env)));
    expect(new Set(results.map(({ model }) => /count=(\d+)/.exec(model)[1])).size).toBe(50);
    expect([sandbox.sessionPids().length, results.map(({ user }) => user).join('')]).toEqual([
      1,
      '',
    ]);
  });

  test("is left alone by a client that is slow to remove its dead predecessor's socket", async () => {
    const sandbox = await counting({
      files: { 'count.mjs': COUNTER, 'first.cjs': SLOW_TO_REMOVE },
    });
    const env = { NODE_OPTIONS: `--require ${join(sandbox.dir, 'first.cjs')}` };
    await prompt(sandbox, {}, env);
    process.kill(sandbox.sessionPids()[0], 'SIGKILL');
    await expect.poll(() => sandbox.processes()).toEqual([]);

    const slow = prompt(sandbox, {}, { ...env, IS_SLOW: '1' });
    await expect.poll(() => sandbox.has('paused')).toBe(true);
    expect((await prompt(sandbox, {}, env)).model).toContain('count=1;');
    sandbox.write({ 'go-on': '' });
    expect((await slow).model).toContain('count=2;');
  });

  test('keeps 60 parallel updates of different keys', async () => {
    const body = `return event.prompt ? { stateUpdate: { [event.prompt]: 1 } } : [{ type: 't', label: 'l', content: 'keys=' + Object.keys(await state.read()).length }];`;
    const sandbox = await counting({
      context: { onUserPromptSubmit: [{ provider: './count.mjs', timeoutMs: 60_000 }] },
      files: { 'count.mjs': provider(body) },
    });
    await prompt(sandbox, { prompt: '' });
    await Promise.all(
      Array.from({ length: 60 }, (_, index) => prompt(sandbox, { prompt: `key${index}` })),
    );
    expect((await prompt(sandbox, { prompt: '' })).model).toContain('keys=60');
  });

  test('keeps 20 sessions apart, and one session id in two projects', async () => {
    const sandbox = await counting();
    const other = await counting({ env: { TMPDIR: sandbox.home.dir } });
    const round = async () => {
      const counts = [];
      for (let index = 0; index < 20; index += 4) {
        counts.push(
          ...(await Promise.all(
            [0, 1, 2, 3].map((step) => prompt(sandbox, { session_id: `s${index + step}` })),
          )),
        );
      }
      return new Set(
        [...counts, await prompt(other)].map(({ model }) => /count=\d+/.exec(model)[0]),
      );
    };
    expect([await round(), await round()]).toEqual([new Set(['count=1']), new Set(['count=2'])]);
    expect([sandbox.sockets().length, sandbox.sessionPids().length]).toEqual([21, 2]);
  });

  test.each(['SIGKILL', 'SIGTERM'])(
    'is replaced after %s, and both audiences learn once that state was lost',
    async (signal) => {
      const sandbox = await counting({ env: { CLAUDE_PID: String(process.pid) } });
      await prompt(sandbox);
      process.kill(sandbox.sessionPids()[0], signal);
      await expect.poll(() => sandbox.processes()).toEqual([]);
      const [next, after] = [await prompt(sandbox), await prompt(sandbox)];
      expect(next.user).toContain('Session state was lost');
      expect(next.model).toMatch(/Session state was lost[\s\S]*count=1;/);
      expect([after.user, after.model]).toEqual(['', expect.not.stringContaining('lost')]);
    },
  );

  test('ends by itself when its client went before sending an event', async () => {
    const sandbox = await counting();
    const entry = join(sandbox.dir, 'node_modules/prebrief/dist/session.cjs');
    const args = [entry, join(sandbox.home.dir, 'unused.main'), sandbox.home.dir, sandbox.dir];
    expect(await sandbox.run(process.execPath, args)).toMatchObject({
      code: 0,
      stdout: 'listening',
    });
    await expect.poll(() => sandbox.processes()).toEqual([]);
  });

  test('is replaced when it is frozen', async () => {
    const sandbox = await counting();
    await prompt(sandbox);
    const [frozen] = sandbox.sessionPids();
    process.kill(frozen, 'SIGSTOP');
    const { user, model } = await prompt(sandbox);
    expect([user, model]).toEqual([
      expect.stringContaining('Session state was lost'),
      expect.stringContaining('count=1;'),
    ]);
    await expect.poll(() => isAlive(frozen)).toBe(false);
    expect((await prompt(sandbox)).model).toContain('count=2;');
  });

  test('that a provider kills every time is given up on, and a guard blocks', async () => {
    const context = {
      onPreToolUse: ['./kill.mjs', { provider: './count.mjs', onFailure: 'block' }],
    };
    const sandbox = await createSandbox({
      context,
      files: {
        'count.mjs': COUNTER,
        'kill.mjs': provider(`process.kill(process.ppid, 'SIGKILL')`),
      },
    });
    const { output, user } = await sandbox.hook('PreToolUse', BASH);
    expect([output.hookSpecificOutput.permissionDecision, user]).toEqual([
      'deny',
      expect.stringContaining('keeps dying'),
    ]);
  });

  test('waits out a provider that outlasts a reply', async () => {
    const body = `await new Promise((resolve) => exec('${untilResumed(1)}', resolve)); return [{ type: 't', label: 'l', content: 'Finally' }];`;
    const setup = {
      context: { onUserPromptSubmit: [{ provider: './slow.mjs', timeoutMs: 90_000 }] },
      files: { 'slow.mjs': provider(body, "import { exec } from 'node:child_process';") },
    };
    const hosts = await Promise.all(
      TRANSPORTS.map(async (transport) =>
        runHost(countResumptions(await createSandbox({ ...setup, transport })), 'Hi'),
      ),
    );
    expect(
      hosts.map((host) => [occurrences(host.requests[0].text, 'Finally'), host.user()]),
    ).toEqual([
      [1, ''],
      [1, ''],
    ]);
  });
});

describe.each(TRANSPORTS)('in the real host, under the %s transport', (transport) => {
  const WAITS_ONCE = provider(
    `if (!fs.existsSync('began')) { fs.writeFileSync('began', ''); await new Promise(() => {}); }`,
    "import fs from 'node:fs';",
  );
  const waiting = () =>
    createSandbox({
      transport,
      files: { 'wait.mjs': WAITS_ONCE },
      context: { onUserPromptSubmit: [{ provider: './wait.mjs', timeoutMs: 20_000 }, 'gitBranch'] },
    });

  test("with the session process killed mid-event, the turn goes on with the others' blocks", async () => {
    const sandbox = await waiting();
    const host = await startHost(sandbox);
    const turn = host.prompt('Hi');
    await expect.poll(() => sandbox.has('began')).toBe(true);
    process.kill(sandbox.sessionPids()[0], 'SIGKILL');
    await turn;
    await host.prompt('Again');
    for (const part of ['prebrief Git branch', 'Session state was lost'])
      expect(occurrences(host.requests[1].text, part)).toBe(1);
    expect(host.user()).toMatch(/^(Prebrief: )?The background process died during an event[^\n]+$/);
  });

  test('what an interrupted event never delivered comes with the next', async () => {
    const sandbox = await waiting();
    const host = await startHost(sandbox);
    const turn = host.prompt('Hi');
    await expect.poll(() => sandbox.has('began')).toBe(true);
    host.interrupt();
    await turn;
    await host.prompt('Again');
    expect(occurrences(host.requests.at(-1).text, 'prebrief Git branch')).toBe(1);
  });

  test('an upgrade replaces the session process, and says so once', async () => {
    const sandbox = await counting({ transport });
    const host = await startHost(sandbox);
    await host.prompt('One');
    const before = sandbox.sessionPids();
    const manifest = 'node_modules/prebrief/package.json';
    sandbox.write({ [manifest]: { ...JSON.parse(sandbox.read(manifest)), version: '1.999.0' } });
    await host.prompt('Two');
    await host.prompt('Three');
    expect(host.requests.map(({ latest }) => /count=\d/.exec(latest)[0])).toEqual([
      'count=1',
      'count=1',
      'count=2',
    ]);
    expect(host.user()).toMatch(/^(Prebrief: )?Another version[^\n]+$/);
    await expect.poll(() => before.some(isAlive)).toBe(false);
  });

  test('where no socket can be made, events still run, guards still block, and the start says what is missing', async () => {
    const context = {
      onSessionStart: ['gitBranch'],
      onPreToolUse: [{ provider: 'script', command: 'exit 1', onFailure: 'block' }],
    };
    const sandbox = await createSandbox({
      transport,
      context,
      env: { PREBRIEF_RUNTIME_DIR: '/dev/null' },
    });
    const host = await runHost(sandbox, 'Hi', {
      script: [[use('Bash', { command: 'touch ran' })]],
    });
    expect(occurrences(host.requests[0].text, 'prebrief Git branch')).toBe(1);
    expect([
      occurrences(host.user(), 'No private socket'),
      occurrences(host.requests[1].text, 'No private socket'),
    ]).toEqual([1, 1]);
    expect(sandbox.has('ran')).toBe(false);
    await expect.poll(() => sandbox.processes()).toEqual([]);
  });

  test('a spinning and an exiting provider leave the turn and the others alone', async () => {
    const files = { 'spin.mjs': provider('for (;;);'), 'exit.mjs': provider('process.exit(1)') };
    const onUserPromptSubmit = [
      { provider: './spin.mjs', timeoutMs: 1000 },
      './exit.mjs',
      'gitBranch',
    ];
    const host = await runHost(
      await createSandbox({ transport, files, context: { onUserPromptSubmit } }),
      'Hi',
    );
    expect(host.requests[0].text).toContain('prebrief Git branch');
    expect([
      host.user().split('\n').length,
      occurrences(host.requests[0].text, 'prebrief Hook problem'),
    ]).toEqual([2, 2]);
  });
});

describe('the socket', () => {
  const folderIn = (sandbox) =>
    join(sandbox.home.dir, `prebrief-${sandbox.uid ?? process.getuid()}`);

  test('is in a folder that only its owner can enter', async () => {
    const sandbox = await counting();
    sandbox.leaveRoot();
    await prompt(sandbox);
    expect([
      statSync(folderIn(sandbox)).mode & 0o777,
      sandbox.sockets().map((file) => statSync(file).isSocket()),
    ]).toEqual([0o700, [true]]);
  });

  const unusable = {
    missing: (sandbox) => join(sandbox.home.dir, 'gone'),
    unwritable: (sandbox) => {
      const dir = join(sandbox.home.dir, 'locked');
      mkdirSync(dir, { mode: 0o555 });
      sandbox.leaveRoot();
      return dir;
    },
    'very long': (sandbox) => {
      const dir = join(sandbox.home.dir, 'long'.repeat(40));
      mkdirSync(dir);
      return dir;
    },
  };
  test.each(Object.entries(unusable))(
    'moves elsewhere when the temporary folder is %s',
    async (_, make) => {
      const sandbox = await counting();
      const env = { TMPDIR: make(sandbox) };
      await prompt(sandbox, {}, env);
      expect(await prompt(sandbox, {}, env)).toMatchObject({
        user: '',
        model: expect.stringContaining('count=2;'),
      });
      await sandbox.hook('SessionEnd', {}, env);
    },
  );

  async function expectAvoided(spoil) {
    const sandbox = await counting();
    mkdirSync(folderIn(sandbox), { mode: 0o700 });
    spoil(folderIn(sandbox));
    await prompt(sandbox);
    expect([(await prompt(sandbox)).model, readdirSync(folderIn(sandbox))]).toEqual([
      expect.stringContaining('count=2;'),
      [],
    ]);
    await sandbox.hook('SessionEnd');
  }
  test('avoids a folder that others can enter', () =>
    expectAvoided((dir) => chmodSync(dir, 0o777)));
  test.skipIf(process.getuid() !== 0)("avoids another user's folder (needs root)", () =>
    expectAvoided((dir) => chownSync(dir, 12_345, 12_345)),
  );
});

describe('input', () => {
  test.each(['', 'not json', '{"cwd": ', '[1]', '\0\0'])(
    '%j is ignored with a message, and blocks nothing',
    async (input) => {
      const { code, stdout } = await (await counting()).prebrief(['hook'], { input });
      expect([code, JSON.parse(stdout)]).toEqual([
        0,
        { systemMessage: expect.stringMatching(/payload on stdin was ignored, because it/) },
      ]);
    },
  );

  test('with a BOM, with an empty cwd or an unknown source gives the same briefing; an unknown event, nothing', async () => {
    const sandbox = await createSandbox({ context: { onSessionStart: ['gitBranch'] } });
    const payload = (session_id, more = {}) =>
      JSON.stringify({
        session_id,
        cwd: sandbox.dir,
        hook_event_name: 'SessionStart',
        source: 'startup',
        ...more,
      });
    const inputs = [
      `\ufeff${payload('a')}\r\n`,
      payload('c', { cwd: '' }),
      payload('d', { source: 'novel' }),
    ];
    const clean = await sandbox.prebrief(['hook'], { input: payload('clean') });
    expect(JSON.parse(clean.stdout).systemMessage).toBe(
      'Briefing Claude: On branch feature/login.',
    );
    for (const input of inputs) expect(await sandbox.prebrief(['hook'], { input })).toEqual(clean);
    expect((await sandbox.hook('Novel')).output).toEqual({});
  });

  test.each([
    ['{"hook_event_name":"UserPromptSubmit"}', 'count=1;'],
    ['{"hook_event', 'was ignored'],
  ])('%s on a stdin that never closes ends by itself', async (input, expected) => {
    const sandbox = await counting();
    const child = spawn(sandbox.bin, ['hook'], { cwd: sandbox.dir, env: sandbox.env });
    let stdout = '';
    child.stdout.on('data', (chunk) => {
      stdout += chunk;
    });
    child.stdin.write(input);
    expect(await new Promise((resolve) => child.on('close', resolve))).toBe(0);
    expect(stdout).toContain(expected);
  });

  test('from a file works, and a large answer arrives whole through a slow pipe', async () => {
    const sandbox = await counting({
      context: { onPreToolUse: ['./count.mjs'] },
      files: { 'count.mjs': provider(`return { updatedInput: { a: 'x'.repeat(1e6) } }`) },
    });
    sandbox.write({ 'payload.json': { hook_event_name: 'PreToolUse', ...BASH } });
    const { stdout } = await sandbox.run('sh', [
      '-c',
      '"$0" hook < payload.json | dd bs=16',
      sandbox.bin,
    ]);
    expect(JSON.parse(stdout).hookSpecificOutput.updatedInput.a).toHaveLength(1e6);
  });

  test('over 64 MB runs no provider, and a guard that matches blocks', async () => {
    const context = {
      onPreToolUse: [{ provider: './count.mjs', matcher: 'Write', onFailure: 'block' }],
    };
    const sandbox = await counting({ context });
    const huge = (tool_name) =>
      sandbox.hook('PreToolUse', { tool_name, tool_input: { content: 'x'.repeat(65 * 2 ** 20) } });
    const other = await huge('Edit');
    expect([other.user, other.output.hookSpecificOutput.permissionDecision]).toEqual([
      expect.stringContaining('64 MB'),
      undefined,
    ]);
    expect((await huge('Write')).output.hookSpecificOutput.permissionDecision).toBe('deny');
  });

  test('half-written settings keep the last good ones, with one message', async () => {
    const sandbox = await counting();
    const good = sandbox.read('.claude/settings.json');
    await prompt(sandbox);
    sandbox.write({ '.claude/settings.json': good.slice(0, 40) });
    const [broken, still] = [await prompt(sandbox), await prompt(sandbox)];
    expect(broken.user).toMatch(
      /\.claude\/settings\.json can't be read \(line \d+, column \d+.*last good/,
    );
    expect([broken.model, still.user, still.model]).toEqual([
      expect.stringContaining('count=2;'),
      '',
      expect.stringContaining('count=3;'),
    ]);
  });

  test('a cwd in a worktree gives the branch there', async () => {
    const sandbox = await createSandbox({ context: { onSessionStart: ['gitBranch'] } });
    const cwd = join(sandbox.home.dir, 'worktree');
    sandbox.repo.git('worktree', 'add', '-b', 'feat/x', cwd);
    expect(
      (await sandbox.hook('SessionStart', { cwd }, { CLAUDE_PROJECT_DIR: sandbox.dir })).user,
    ).toContain('On branch feat/x');
  });
});
