import { spawn } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, statSync, symlinkSync, watch } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createSandbox, NO_PRESET } from '../../../../tools/rig/sandbox.js';

const SETTINGS = '.claude/settings.json';
const settingsOf = (sandbox, name = SETTINGS) => JSON.parse(sandbox.read(name));
const command = (line, more = {}) => ({ type: 'command', command: line, ...more });

describe('init', () => {
  test('declares the git providers, writes nothing of this machine, and says what comes next', async () => {
    const sandbox = await createSandbox();
    const { code, stdout } = await sandbox.prebrief(['init', '--yes']);
    const both = ['gitBranch', 'gitUncommittedChanges'];
    expect([code, settingsOf(sandbox).additionalContext]).toEqual([
      0,
      {
        onSessionStart: both,
        onUserPromptSubmit: both,
        onPreToolUse: ['lostWork'],
        extends: ['prebrief:safe'],
        ...NO_PRESET,
      },
    ]);
    expect(stdout).toMatch(
      /new +\.claude\/settings\.json[\s\S]*Commit \.claude\/settings\.json[\s\S]*Next: .*npx prebrief preview/,
    );
    const found = await sandbox.run('grep', [
      '-rlF',
      '-e',
      sandbox.dir,
      '-e',
      sandbox.home.dir,
      '-e',
      'npx',
      '.claude',
    ]);
    expect([found.code, found.stdout]).toEqual([1, '']);
  });

  test('keeps every other byte, changes nothing the second time, and is undone by uninstall', async () => {
    const original = `\ufeff{\r\n\t"permissions": {"allow": ["Bash(ls)", "caf\\u00e9"]},\r\n\t"hooks": {\r\n\t\t"SessionStart": [{"hooks": [{"type": "command", "command": "echo hi"}]}]\r\n\t},\r\n\t"additionalContext": {"onPostToolUse": ["testRunner"], "$offered": "prebrief:safe"}\r\n}`;
    const sandbox = await createSandbox({ files: { [SETTINGS]: original }, transport: 'mod' });
    const wired = JSON.parse(sandbox.read(SETTINGS).slice(1));
    expect(Object.keys(wired.hooks).sort()).toEqual([
      'PostToolBatch',
      'PreToolUse',
      'SessionEnd',
      'SessionStart',
      'Stop',
      'SubagentStop',
      'UserPromptSubmit',
    ]);
    expect(sandbox.read(SETTINGS)).not.toMatch(/[^\r]\n/);
    expect((await sandbox.prebrief(['init', '--yes'])).stdout).toContain('Nothing changed');
    expect(sandbox.repo.git('status', '--porcelain')).toBe('');
    await sandbox.prebrief(['uninstall']);
    expect([sandbox.read(SETTINGS), sandbox.has('.claude/skills')]).toEqual([original, false]);
  });

  test('wires the folder of the install, below the root too, and leaves "Read when:" lines to doctor', async () => {
    const sandbox = await createSandbox({ files: { 'web/docs/billing.md': '# Billing' } });
    await sandbox.run('mv', ['node_modules', 'package.json', 'web']);
    const cwd = join(sandbox.dir, 'web');
    const run = (...args) => sandbox.run(join(cwd, 'node_modules/.bin/prebrief'), args, { cwd });
    const { stdout, stderr } = await run('init', '--yes');
    expect(sandbox.read(`web/${SETTINGS}`)).toContain('contextDirIndex');
    expect(stdout).toContain(`start Claude Code in ${cwd}`);
    expect(stdout + stderr).not.toContain('Read when');
    expect((await run('doctor')).stdout).toContain('Read when');
  });

  test('names package.json while it lists Prebrief and is not committed, and a launcher that git ignores', async () => {
    const files = { '.gitignore': 'node_modules\n.claude/*\n!.claude/settings.json\n' };
    const sandbox = await createSandbox({ context: { onSessionStart: ['gitBranch'] }, files });
    const init = async () => (await sandbox.prebrief(['init', '--yes'])).stdout;
    const named = /Commit .*package\.json with its lockfile to share/;
    sandbox.write({ 'package.json': { devDependencies: { vitest: '4' } } });
    const first = await init();
    expect(first).not.toMatch(named);
    await sandbox.run('sh', ['-c', /Git ignores .*Run: (.+)/.exec(first)[1]]);
    expect(sandbox.repo.git('ls-files')).toContain('.claude/prebrief/hook.sh');

    const devDependencies = { 'prebrief-workspace': 'git+https://example.com/prebrief.git' };
    sandbox.write({ 'package.json': { devDependencies } });
    expect(await init()).toMatch(named);
    sandbox.repo.commit('Install Prebrief');
    expect(await init()).not.toMatch(named);
  });

  test('keeps a symbolic link and the mode of its file', async () => {
    const real = { additionalContext: { onSessionStart: ['gitBranch'], ...NO_PRESET } };
    const sandbox = await createSandbox({ files: { 'real.json': real } });
    mkdirSync(join(sandbox.dir, '.claude'));
    symlinkSync('../real.json', join(sandbox.dir, SETTINGS));
    chmodSync(join(sandbox.dir, 'real.json'), 0o640);
    await sandbox.prebrief(['init', '--yes']);
    expect(lstatSync(join(sandbox.dir, SETTINGS)).isSymbolicLink()).toBe(true);
    expect(statSync(join(sandbox.dir, 'real.json')).mode & 0o777).toBe(0o640);
    expect(settingsOf(sandbox, 'real.json').hooks).toBeDefined();
  });

  test('names the mistake in the settings or in package.json, and writes nothing', async () => {
    const sandbox = await createSandbox();
    for (const [file, text, message] of [
      [SETTINGS, '{\n  "a": [1,],\n}', /line 2, column 10: a trailing comma/],
      [SETTINGS, '{ // note\n}', /line 1, column 3: a comment/],
      [SETTINGS, '{"hooks": []}', /hooks must be an object/],
      [SETTINGS, Buffer.from('\ufeff{}', 'utf16le'), /not UTF-8/],
      [
        'package.json',
        '{\n  "private": true,\n}',
        /package.json is not valid JSON \(line 2.*trailing comma/,
      ],
    ]) {
      sandbox.repo.commit('Make a mistake', { [SETTINGS]: '{}', [file]: text });
      expect(await sandbox.prebrief(['init', '--yes'])).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(message),
      });
      expect(sandbox.repo.git('status', '--porcelain')).toBe('');
    }
  });

  test("keeps the wiring of a person's own entries out of the shared file", async () => {
    const local = {
      additionalContext: { onPreToolUse: [{ provider: 'gitBranch', matcher: 'Bash' }] },
    };
    const sandbox = await createSandbox({
      context: {},
      files: { '.claude/settings.local.json': local },
      transport: 'mod',
    });
    expect(settingsOf(sandbox).hooks.PreToolUse).toBeUndefined();
    expect(settingsOf(sandbox, '.claude/settings.local.json').hooks).toEqual({
      PreToolUse: [expect.objectContaining({ matcher: 'Bash' })],
    });
    expect(sandbox.repo.git('status', '--porcelain', '--ignored', '.claude')).toBe(
      '!! .claude/prebrief.local/',
    );
  });

  test('killed at its first touch of the folder, leaves the old file or the new', async () => {
    const big = { note: 'x'.repeat(2_000_000) };
    const sandbox = await createSandbox({
      settings: big,
      context: { onSessionStart: ['gitBranch'] },
    });
    const child = spawn(sandbox.bin, ['init', '--yes'], {
      cwd: sandbox.dir,
      env: sandbox.env,
      stdio: 'ignore',
    });
    const watcher = watch(join(sandbox.dir, '.claude'), () => child.kill('SIGKILL'));
    await new Promise((resolve) => child.on('close', resolve));
    watcher.close();
    expect(settingsOf(sandbox).note).toHaveLength(big.note.length);
  });
});

describe('adopt', () => {
  const hooks = {
    PreToolUse: [
      {
        matcher: 'Bash',
        hooks: [command('./guard.sh', { timeout: 20 }), command('./later.sh', { async: true })],
      },
    ],
    Notification: [{ hooks: [command('say hi')] }],
    Novel: [{ hooks: [command('say later')] }],
    Stop: [{ hooks: [{ type: 'prompt', prompt: 'Done?' }] }],
  };

  test('shows the diff, moves what it can keep, says why it leaves the rest, and is undone by uninstall', async () => {
    const sandbox = await createSandbox({ settings: { hooks } });
    const original = sandbox.read(SETTINGS);
    expect((await sandbox.prebrief(['adopt', '--dry-run'])).stdout).toMatch(
      /\+ +"provider": "script"/,
    );
    expect(sandbox.read(SETTINGS)).toBe(original);

    const { stdout } = await sandbox.prebrief(['adopt', '--yes']);
    expect(stdout).toMatch(
      /later\.sh\n.*"async"\n.*say later\n.*no Novel event\n.*\n.*not a command hook/,
    );
    expect(settingsOf(sandbox).additionalContext).toEqual({
      onPreToolUse: [
        {
          provider: 'script',
          command: './guard.sh',
          matcher: 'Bash',
          timeoutMs: 20_000,
          repair: false,
          $adopted: true,
        },
      ],
      onNotification: [
        {
          provider: 'script',
          command: 'say hi',
          timeoutMs: 570_000,
          repair: false,
          $adopted: true,
        },
      ],
    });
    expect((await sandbox.prebrief(['adopt', '--yes'])).stdout).toContain('Nothing changed');
    await sandbox.prebrief(['uninstall']);
    expect(sandbox.read(SETTINGS)).toBe(original);
  });

  test('refuses while the script provider is missing', async () => {
    const sandbox = await createSandbox({ settings: { hooks } });
    await sandbox.run('rm', ['-r', 'node_modules/@prebrief/provider-script']);
    expect(await sandbox.prebrief(['adopt', '--yes'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/not installed.*npm install/),
    });
    expect(sandbox.repo.git('status', '--porcelain')).toBe('');
  });
});

describe('preview', () => {
  test('shows both audiences, and each provider with its outcome', async () => {
    const context = {
      onUserPromptSubmit: [
        'gitBranch',
        { provider: 'file', text: 'Note', pattern: 'never' },
        'absent',
        { provider: 'gitBranch', comits: 1 },
      ],
    };
    const sandbox = await createSandbox({ context });
    const { runs, model } = JSON.parse(
      (await sandbox.prebrief(['preview', 'onUserPromptSubmit', '--prompt', 'Hi', '--json']))
        .stdout,
    );
    expect(runs.map(({ outcome }) => outcome)).toEqual([
      'ok',
      'empty',
      'not-installed',
      'misconfigured',
    ]);
    expect(model).toContain('prebrief Git branch');
    const { stdout } = await sandbox.prebrief(['preview', 'user-prompt-submit']);
    expect(stdout).toMatch(
      /The user sees[\s\S]*Did you mean "commits"[\s\S]*The model gets[\s\S]*gitBranch +ok +\d+ ms +\d+ chars/,
    );
    expect([...sandbox.processes(), ...sandbox.sockets()]).toEqual([]);
  });

  test('shows the reason of a denied call as what the model gets, and names the nearest event', async () => {
    const rule = { provider: 'guardrail', pattern: 'legacy', deny: 'Use the new API.' };
    const context = { onPreToolUse: [rule], onUserPromptSubmit: [rule] };
    const sandbox = await createSandbox({ context });
    const shown = async (...args) => (await sandbox.prebrief(['preview', ...args])).stdout;
    expect(await shown('PreToolUse', '--command', 'legacy')).toMatch(
      /The model gets.*\n +Use the new API\.\n\nDecision\n +deny\n[\s\S]*guardrail.* deny +\d+ ms/,
    );
    expect(await shown('UserPromptSubmit', '--prompt', 'legacy')).toMatch(
      /The model gets\n +\(nothing\)\n\nDecision\n +deny: Use the new API/,
    );
    expect(await sandbox.prebrief(['preview', 'SesionStart'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Did you mean SessionStart?'),
    });
  });
});
