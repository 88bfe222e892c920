// Every line that init writes, and hook.sh, on the machines that people have.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isAlive, shellWord } from '@prebrief/kit/process';
import { describe, expect, onTestFinished, test } from 'vitest';
import WATCHDOG from '../../packages/cli/src/daemon/watchdog.sh?raw';
import { SANDBOX_TRIAL, wrapperFor } from '../../packages/host-codex/src/permit.js';
import { MOUNT, REMOVE } from '../../packages/kit/src/edits/overlay.js';
import { WALLS_TRIAL } from '../../packages/kit/src/edits/walls.js';
import { installProbe, probeIn } from '../../packages/provider-test-runner/src/javascript/probe.js';
import { intercept } from '../../packages/provider-test-runner/src/runners/intercept.js';
import { TETHER } from '../../packages/runtime/src/isolation/link.js';
import { pluginDir } from '../build/workspace.js';
import { AGENTS, runAgent } from '../rig/agents/index.js';
import { createSandbox } from '../rig/index.js';
import { untilReachable } from '../rig/lines.js';
import { NODE_16, POWERSHELL, SHELLCHECK, SHELLS } from '../rig/shells.js';

const FILES = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  copilot: '.github/hooks/prebrief.json',
  gemini: '.gemini/settings.json',
};
const HOSTS = Object.keys(FILES);
const ALL = HOSTS.flatMap((name) => ['--host', name]);
const SCRIPT = '.claude/prebrief/hook.sh';
const LOCAL = '.claude/settings.local.json';
const context = {
  onSessionStart: [{ provider: 'script', command: 'echo "Briefed with $PATH;"' }],
  onPreToolUse: [{ provider: 'guardrail', command: 'git push', deny: 'No pushing' }],
};

async function wired(files = {}) {
  const sandbox = await createSandbox({ context, files, prefix: "it's a $project " });
  expect(await sandbox.prebrief(['init', '--yes', ...ALL])).toMatchObject({ code: 0 });
  return sandbox;
}

/** The lines of a file of hooks, by their events. */
const linesIn = (text) =>
  Object.entries(JSON.parse(text).hooks).flatMap(([event, items]) =>
    items
      .flatMap((item) => item.hooks ?? item)
      .map(({ command, bash }) => ({ event, line: command ?? bash })),
  );

let sessions = 0;

/**
 * Runs a host's line for a start or a guarded call as that host would, with `shell` in the place of
 * `/bin/sh` too.
 */
async function send(sandbox, { file, args }, host, event, env = {}) {
  const isGeminis = host === 'gemini' && event === 'PreToolUse';
  const name = isGeminis ? 'BeforeTool' : event;
  const { line } = linesIn(sandbox.read(FILES[host])).find((each) => each.event === name);
  const command = line
    .replace('/bin/sh', [file, ...args].join(' '))
    .replace('$GEMINI_PROJECT_DIR', () => shellWord(sandbox.dir));
  const call = {
    tool_name: isGeminis ? 'run_shell_command' : 'Bash',
    tool_input: { command: 'git push "\\é%s"' },
  };
  const payload = { session_id: `s${sessions++}`, cwd: sandbox.dir, hook_event_name: name };
  const variables = {
    'claude-code': { CLAUDE_PROJECT_DIR: sandbox.dir },
    copilot: {
      CLAUDE_PROJECT_DIR: sandbox.dir,
      COPILOT_PROJECT_DIR: sandbox.dir,
      COPILOT_CLI: '1',
    },
    gemini: { CLAUDE_PROJECT_DIR: sandbox.dir, GEMINI_PROJECT_DIR: sandbox.dir },
  };
  const input = JSON.stringify({ ...payload, ...(event === 'PreToolUse' && call) });
  const { code, stdout, stderr } = await sandbox.run(file, [...args, '-c', command], {
    input,
    env: { ...variables[host], ...env },
  });
  expect([code, stderr]).toEqual([0, '']);
  for (const printed of stdout.split('\n').filter(Boolean)) JSON.parse(printed);
  return stdout;
}

const inEachHost = (sandbox, shell, event, env) =>
  Promise.all(HOSTS.map((host) => send(sandbox, shell, host, event, env)));
const allLike = (pattern) => HOSTS.map(() => expect.stringMatching(pattern));

/** A PATH whose `node` is a version manager's shim that fails. */
function withFailingNode(sandbox) {
  sandbox.home.write({ 'shims/node': '#!/bin/sh\necho No version is set >&2; exit 126' });
  chmodSync(join(sandbox.home.dir, 'shims/node'), 0o755);
  return { PATH: `${sandbox.home.dir}/shims:${sandbox.env.PATH}` };
}

/**
 * Writes the scripts that checks put before `node` and before another program. Gives each with the
 * PATH that finds it.
 */
function shimsIn({ dir, env }) {
  installProbe(dir, dir, env);
  intercept({ scratch: dir, env }, 'node', 'shift');
  return [join(probeIn(dir), 'bin'), join(dir, 'node-shim')].map((folder) => ({
    script: join(folder, 'node'),
    PATH: `${folder}:${env.PATH}`,
  }));
}

/** Starts a program as the leader of a process group. */
function startAlone(file, args, stdio) {
  const child = spawn(file, args, { detached: true, stdio });
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

/** A process that only waits, and the watchdog beside it. */
function watched({ file, args }) {
  const { pid } = startAlone('sleep', ['600'], 'ignore');
  const command = [...args, '-c', WATCHDOG, 'sh', String(pid)];
  return { pid, watchdog: startAlone(file, command, ['pipe', 'ignore', 'ignore']) };
}

test('in each shell, the watchdog kills a process that is silent or hangs up, and no other', async () => {
  const watch = async (shell) => {
    const lively = watched(shell);
    const signs = setInterval(() => lively.watchdog.kill('SIGURG'), 500);
    onTestFinished(() => clearInterval(signs));
    const silent = watched(shell);
    await once(silent.watchdog, 'exit');
    await expect.poll(() => isAlive(silent.pid)).toBe(false);
    expect(isAlive(lively.pid)).toBe(true);
    lively.watchdog.stdin.end();
    await expect.poll(() => [lively.pid, lively.watchdog.pid].some(isAlive)).toBe(false);
  };
  await Promise.all(SHELLS.filter(({ file }) => file).map(watch));
});

describe.for(SHELLS)('under $name', (shell) => {
  const check = test.skipIf(!shell.file);

  check("each host's line guards, with the Node of init where that on PATH fails", async () => {
    const sandbox = await wired();
    const env = withFailingNode(sandbox);
    expect(await inEachHost(sandbox, shell, 'PreToolUse', env)).toEqual(allLike(/No pushing/));
    expect(await send(sandbox, shell, 'codex', 'SessionStart', env)).toContain(
      `Briefed with ${env.PATH};`,
    );
  });

  check("the tether ends a provider's child, and what that started, with its parent", async () => {
    const command = ['sh', '-c', 'sleep 600 & echo $!; wait'];
    const stdio = ['ignore', 'pipe', 'ignore', 'pipe', 'pipe'];
    const child = startAlone(shell.file, [...shell.args, '-c', TETHER, 'sh', ...command], stdio);
    const pids = [child.pid, Number(await once(child.stdout, 'data'))];
    expect(pids.every(isAlive)).toBe(true);
    child.stdio[4].destroy();
    await expect.poll(() => pids.some(isAlive)).toBe(false);
  });

  check(
    "the wrapper for Codex's sandbox keeps the folder and the words, and hides variables",
    async () => {
      const sandbox = await createSandbox({ install: false, prefix: "it's a $project " });
      const sh = [shell.file, ...shell.args];
      // Like Codex, it starts the command in another folder.
      const elsewhere = ['sh', '-c', 'cd / && exec "$@"', "it's $0"];
      const [, flag, line, name] = wrapperFor(elsewhere, ['HIDDEN']);
      const command = ['sh', '-c', 'echo "$(pwd -P) $SHOWN$HIDDEN $0"', 'a "word"'];
      const env = { SHOWN: 'shown', HIDDEN: 'hidden' };
      const wrapped = [
        ...shell.args,
        flag,
        line.replace('/bin/sh', sh.join(' ')),
        name,
        ...command,
      ];
      expect((await sandbox.run(shell.file, wrapped, { env })).stdout).toBe(
        `${sandbox.dir} shown a "word"\n`,
      );
      const trial = (TMPDIR) =>
        sandbox.run(shell.file, [...shell.args, '-c', SANDBOX_TRIAL], { env: { TMPDIR } });
      expect((await trial(sandbox.dir)).stdout).toContain('HOME=');
      expect(await trial(join(sandbox.dir, 'missing'))).toMatchObject({ code: 0, stdout: '' });
    },
  );

  check(
    "the lines that prepare a check's copy remove files, and notice missing walls",
    async () => {
      const files = { 'a b/gone': '', 'kept/gone': '', 'kept/file': '' };
      const sandbox = await createSandbox({ install: false, files });
      const run = (...args) => sandbox.run(shell.file, [...shell.args, '-c', ...args]);
      expect((await run(REMOVE, 'sh', 'a b/gone', 'kept/gone')).code).toBe(0);
      expect(['a b', 'kept/gone', 'kept/file'].filter((name) => sandbox.has(name))).toEqual([
        'kept/file',
      ]);
      expect((await run(WALLS_TRIAL, join(sandbox.dir, 'kept'))).code).toBe(1);
      expect(sandbox.has('kept/inside')).toBe(true);
    },
  );

  check(
    "a check's shims start the real program with the variables that it would have had",
    async () => {
      const sandbox = await createSandbox({ install: false });
      for (const [index, { script, PATH }] of shimsIn(sandbox).entries()) {
        const shown = "['PATH', 'folder', 'own'].map((name) => process.env[name]).join()";
        const args = [...shell.args, script, ...(index ? ['shifted'] : []), '-p', shown];
        const env = { PATH, folder: 'mine', own: 'mine' };
        expect((await sandbox.run(shell.file, args, { env })).stdout).toBe(
          `${sandbox.env.PATH},mine,mine\n`,
        );
      }
      expect(await sandbox.run(shell.file, [...shell.args, '-n', '-c', MOUNT])).toMatchObject({
        code: 0,
      });
    },
  );

  check(
    'without a usable Node guards fail closed, and without Prebrief nobody is locked out',
    async () => {
      const sandbox = await wired();
      const env = withFailingNode(sandbox);
      rmSync(join(sandbox.home.dir, '.prebrief/node-folder'));
      // This machine may have a Node in one of the usual places.
      sandbox.write({
        [SCRIPT]: sandbox.read(SCRIPT).replace('/opt/homebrew/bin /usr/local/bin', ''),
      });
      expect(await inEachHost(sandbox, shell, 'SessionStart', env)).toEqual(
        allLike(/^\{.*refused.*no Node.*\}\n$/),
      );
      expect(await inEachHost(sandbox, shell, 'PreToolUse', env)).toEqual(
        allLike(/ecision":"deny".*no Node/),
      );
      expect(
        await inEachHost(sandbox, shell, 'PreToolUse', { ...env, PREBRIEF_DISABLE: '1' }),
      ).toEqual(allLike(/^$/));

      renameSync(join(sandbox.dir, 'node_modules'), join(sandbox.dir, 'gone'));
      expect(await inEachHost(sandbox, shell, 'SessionStart')).toEqual(
        allLike(/^\{.*guards are off.*install"\}\n$/),
      );
      for (const each of [{}, env])
        expect(await inEachHost(sandbox, shell, 'PreToolUse', each)).toEqual(allLike(/^$/));
    },
  );
});

describe('hook.sh', () => {
  const sh = { file: '/bin/sh', args: [] };

  test('steps aside for the mod of its own session only', async () => {
    const sandbox = await wired();
    const guarded = (PREBRIEF_MOD, host = 'claude-code') =>
      send(sandbox, sh, host, 'PreToolUse', { PREBRIEF_MOD, CLAUDE_CODE_SESSION_ID: 'own' });
    const denied = expect.stringContaining('No pushing');
    expect([await guarded('own'), await guarded('outer'), await guarded('own', 'copilot')]).toEqual(
      ['', denied, denied],
    );
  });

  test("and the line that starts it leave the user's variables alone, at the first event and later", async () => {
    const command = `env | grep -E '^[a-z_]+=.' | grep -v -E '^_=|=mine$'; echo "Got $project;"`;
    const sandbox = await createSandbox({
      context: { onSessionStart: [{ provider: 'script', command }] },
    });
    await sandbox.prebrief(['init', '--yes', '--host', 'codex']);
    const words = `${sandbox.read(SCRIPT)} ${sandbox.read(FILES.codex)}`.match(/\b[a-z]\w*/g);
    const env = Object.fromEntries(words.map((word) => [word, 'mine']));
    const first = await send(sandbox, sh, 'codex', 'SessionStart', env);
    await untilReachable(sandbox);
    const later = await send(sandbox, sh, 'codex', 'SessionStart', env);
    for (const output of [first, later]) expect(output).toMatch(/>\\nGot mine;\\n</);
  });

  const zsh = SHELLS.find(({ name }) => name === 'zsh').file;

  test.skipIf(!zsh)("is started by Codex's line in a zsh with extended globs", async () => {
    const shell = { file: zsh, args: ['-o', 'extendedglob'] };
    expect(await send(await wired(), shell, 'codex', 'PreToolUse')).toContain('No pushing');
  });

  test('refuses a guarded call while the install is broken, and none where it is missing itself', async () => {
    const sandbox = await wired();
    writeFileSync(sandbox.bin, '#!/bin/sh\nexit 1');
    expect(await inEachHost(sandbox, sh, 'PreToolUse')).toEqual(allLike(/"deny".*fails to start/));
    rmSync(join(sandbox.dir, SCRIPT));
    const lines = linesIn(sandbox.read(FILES['claude-code']));
    const runs = await Promise.all(lines.map(({ line }) => sandbox.run('/bin/sh', ['-c', line])));
    expect(runs.map(({ code }) => code)).toEqual(
      lines.map(({ event }) => Number(event === 'SessionStart')),
    );
  });

  test('refuses a guarded call on which the client throws, and so does the client by itself', async () => {
    const sandbox = await wired();
    // A reinstall replaces the files one by one.
    rmSync(join(sandbox.dir, 'node_modules/prebrief/package.json'));
    const run = (hook_event_name, file = sandbox.bin, args = ['hook']) =>
      sandbox.run(file, args, { input: JSON.stringify({ hook_event_name }) });
    expect((await run('PreToolUse', '/bin/sh', [SCRIPT, 'PreToolUse'])).stdout).toMatch(
      /"deny".*fails to start/,
    );
    expect(await run('PreToolUse')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no guard has seen'),
    });
    expect(await run('Stop')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('prebrief doctor'),
    });
  });

  test.each(AGENTS)(
    'makes $name refuse a call while the install is broken, and none without an install',
    async (agent) => {
      const sandbox = await createSandbox({ context });
      await sandbox.prebrief(['init', '--yes', '--host', agent.name]);
      writeFileSync(sandbox.bin, '#!/bin/sh\nexit 1');
      const script = () => [[agent.shell('touch ran')]];
      const { requests } = await runAgent(agent, sandbox, { script: script() });
      expect([sandbox.has('ran'), requests[1].latest]).toEqual([
        false,
        expect.stringContaining('fails to start'),
      ]);
      rmSync(join(sandbox.dir, 'node_modules'), { recursive: true });
      await runAgent(agent, sandbox, { script: script() });
      expect(sandbox.has('ran')).toBe(true);
    },
  );

  test("ends on any form of a project's path", async () => {
    const sandbox = await wired({
      [LOCAL]: { additionalContext: { onPostToolUse: ['testRunner'] } },
    });
    const [{ line }] = linesIn(sandbox.read(LOCAL));
    for (const CLAUDE_PROJECT_DIR of ['C:\\Users\\me', 'C:/Users/me', '/']) {
      const options = { env: { CLAUDE_PROJECT_DIR } };
      expect(await sandbox.run('/bin/sh', ['-c', line], options)).toMatchObject({ code: 0 });
      expect(await sandbox.run('/bin/sh', [SCRIPT, 'runs'], options)).toMatchObject({ code: 1 });
    }
  });

  test('runs doctor with no node on PATH', async () => {
    const sandbox = await wired();
    const PATH = join(sandbox.home.dir, 'bin');
    mkdirSync(PATH);
    symlinkSync(
      (await sandbox.run('sh', ['-c', 'command -v git'])).stdout.trim(),
      join(PATH, 'git'),
    );
    expect((await sandbox.run('/bin/sh', [SCRIPT, 'doctor'], { env: { PATH } })).stdout).toContain(
      'Wired in',
    );
  });

  test.skipIf(!NODE_16)('and the commands pass over Node 16', async () => {
    const sandbox = await wired();
    const env = { PATH: `${dirname(NODE_16)}:${sandbox.env.PATH}` };
    expect(await send(sandbox, sh, 'codex', 'PreToolUse', env)).toContain('No pushing');
    expect((await sandbox.prebrief(['doctor'], { env })).stdout).toContain('Wired in');
    rmSync(join(sandbox.home.dir, '.prebrief'), { recursive: true });
    expect(await sandbox.prebrief(['doctor'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Prebrief needs Node.js 20.12 or later, and this is v16.*\n$/),
    });
  });
});

/**
 * Those of every scope and host, of adopted hooks, of the plugin, and of a project that is left to
 * it.
 */
async function everyLine() {
  const hooks = (command) => ({ PreToolUse: [{ hooks: [{ type: 'command', command }] }] });
  const sandbox = await wired({
    [FILES['claude-code']]: { hooks: hooks('exit 0'), additionalContext: context },
    [LOCAL]: { hooks: hooks('exit 00'), additionalContext: { onPostToolUse: ['testRunner'] } },
  });
  await sandbox.prebrief(['adopt', '--yes']);
  await sandbox.prebrief(['init', '--yes', '--user', ...ALL]);
  const bare = await createSandbox({ install: false, context });
  await bare.run(join(pluginDir, 'plugin/bin/prebrief'), ['init', '--yes']);
  const files = [
    ...[...Object.values(FILES), LOCAL].map((file) => join(sandbox.dir, file)),
    ...[FILES['claude-code'], FILES.codex, FILES.gemini].map((file) =>
      join(sandbox.home.dir, file),
    ),
    join(bare.dir, FILES['claude-code']),
    join(pluginDir, 'plugin/hooks/hooks.json'),
  ];
  const lines = files.flatMap((file) => linesIn(readFileSync(file, 'utf8')));
  return {
    sandbox,
    lines: lines.filter(({ event }) => /^(SessionStart|PreToolUse|BeforeTool|Stop)$/.test(event)),
  };
}

test.skipIf(!SHELLCHECK)('ShellCheck passes the scripts and the lines', async () => {
  const { sandbox, lines } = await everyLine();
  // Gemini CLI replaces its variable with a quoted path.
  const texts = lines.map(({ line }, index) => [
    `line-${index}`,
    line.replace('$GEMINI_PROJECT_DIR', "'/a b'"),
  ]);
  // The wrapper quotes a line for a second shell, which is checked by itself.
  const wrapper = `# shellcheck disable=SC2016\n${wrapperFor(['codex'], ['HIDDEN'])[2]}`;
  const [, inSandbox] = wrapper.split("'");
  texts.push(
    ...Object.entries({
      MOUNT,
      REMOVE,
      WALLS_TRIAL,
      TETHER,
      WATCHDOG,
      SANDBOX_TRIAL,
      wrapper,
      inSandbox,
    }),
  );
  sandbox.write(Object.fromEntries(texts));
  const files = [SCRIPT, join(pluginDir, 'plugin/bin/prebrief'), ...texts.map(([name]) => name)];
  files.push(...shimsIn(await createSandbox({ install: false })).map(({ script }) => script));
  // SC1112 is about the typographic quote that Codex's lines have on purpose.
  expect(await sandbox.run(SHELLCHECK, ['--shell=sh', '--exclude=SC1112', ...files])).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  });
});

test.skipIf(!POWERSHELL)(
  'in PowerShell no line fails, and only that of the start speaks',
  async () => {
    const { sandbox, lines } = await everyLine();
    const { powershell } = JSON.parse(sandbox.read(FILES.copilot)).hooks.SessionStart[0];
    lines.push({ event: 'SessionStart', line: powershell });
    sandbox.write(Object.fromEntries(lines.map(({ line }, index) => [`${index}.ps1`, line])));
    const command = `0..${lines.length - 1} | % { $said = & "./$_.ps1"; "$? $said".Trim() }`;
    const env = {
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
    };
    const { stdout, stderr } = await sandbox.run(POWERSHELL, ['-NoProfile', '-Command', command], {
      env: {
        ...env,
        DOTNET_ROOT: join(POWERSHELL, '../../lib/dotnet'),
        PATH: `${dirname(POWERSHELL)}:${sandbox.env.PATH}`,
      },
    });
    const told = expect.stringMatching(/^True \{.*guards are off.*\}$/);
    expect([stderr, ...stdout.trim().split('\n')]).toEqual([
      '',
      ...lines.map(({ event }) => (event === 'SessionStart' ? told : 'True')),
    ]);
  },
);
