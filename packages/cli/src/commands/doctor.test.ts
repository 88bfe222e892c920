import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';
import { NO_PRESET } from '../../../../tools/rig/sandbox.js';

const SETTINGS = '.claude/settings.json';
const context = { onSessionStart: ['gitBranch'] };
const command = (line, more = {}) => ({ type: 'command', command: line, ...more });

async function examine(sandbox, env = {}) {
  const { code, stdout } = await sandbox.prebrief(['doctor', '--json', '--trial-seconds', '0'], {
    env,
  });
  const { checks } = JSON.parse(stdout);
  expect(checks.filter(({ area }) => area === 'trial')).toEqual([]);
  const lines = (level) =>
    checks.flatMap((each) => (each.level === level ? `${each.message} | ${each.fix}` : []));
  expect(checks.filter(({ level, fix, code }) => level !== 'ok' && !(fix && code))).toEqual([]);
  expect(code).toBe(lines('problem').length > 0 ? 1 : 0);
  return {
    problems: lines('problem'),
    notes: lines('note').join('\n'),
  };
}

function edit(sandbox, change) {
  const settings = JSON.parse(sandbox.read(SETTINGS));
  change(settings);
  sandbox.write({ [SETTINGS]: settings });
}

const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test('finds missing, doubled and outdated wiring, and the fix that it names works', async () => {
  const sandbox = await createIsolatedSandbox({ context });
  expect((await examine(sandbox)).problems).toEqual(like(/not wired.*npx prebrief init --yes$/));
  await sandbox.prebrief(['init', '--yes']);
  sandbox.home.write({ '.claude/settings.json': { additionalContext: NO_PRESET } });
  await sandbox.prebrief(['init', '--yes', '--user']);
  expect((await examine(sandbox)).problems).toEqual([]);

  edit(sandbox, ({ hooks, additionalContext }) => {
    additionalContext.onPreCompact = [{ provider: 'script', command: 'true' }];
    hooks.SessionStart.push({ hooks: [command('npx prebrief hook')] });
    hooks.SessionEnd[0].hooks[0].timeout = 5;
  });
  sandbox.write({ '.claude/skills/prebrief/hooks/register.js': '' });
  expect((await examine(sandbox)).problems).toEqual(
    like(
      /not wired \(PreCompact\)/,
      /hooks in .* are incomplete, outdated or edited/,
      /The mod .* is outdated/,
    ),
  );
  await sandbox.prebrief(['init', '--yes']);
  expect((await examine(sandbox, { PREBRIEF_DISABLE: '1' })).problems).toEqual(
    like(/PREBRIEF_DISABLE is set/),
  );
});

test('finds mistakes in settings, packages and prerequisites', async () => {
  const token = `ghp_${'x'.repeat(36)}`;
  const onSessionStart = [
    'gitBrnch',
    { provider: 'gitBranch', commits: -1 },
    { provider: 'file', path: 'GONE.md' },
    { provider: 'file', text: token },
    './checks.mjs',
  ];
  const files = {
    'checks.mjs':
      "export default { name: 'checks', provide() {}, check() { throw new Error('no luck'); } };",
  };
  const sandbox = await createIsolatedSandbox({
    transport: 'mod',
    files,
    context: { onSessionStart, onStopp: [] },
  });
  const { problems } = await examine(sandbox);
  expect(problems).toEqual(
    like(
      /onStopp is not a known key\. \| Did you mean "onStop"/,
      /\[3\]\.text looks like a token/,
      /gitBrnch is not installed.*\| Did you mean "gitBranch"/,
      /commits is wrong.*\| Correct it in \.claude\/settings\.json/,
      /^file GONE\.md: .*was not found/,
      /could not check its prerequisites: .*no luck/,
    ),
  );
  expect(problems.join()).not.toContain(token);
  expect((await sandbox.prebrief(['doctor'])).stdout).toMatch(
    /✗ gitBrnch is not installed.*\n +Fix: [\s\S]*6 problems found/,
  );

  sandbox.write({ [SETTINGS]: '{\n  "env": {},\n}' });
  expect((await examine(sandbox)).problems).toEqual(like(/line 2, column 12: a trailing comma/));
  sandbox.write({ [SETTINGS]: Buffer.from('\ufeff{}', 'utf16le') });
  expect((await examine(sandbox)).problems).toContainEqual(expect.stringContaining('not UTF-8'));
});

test("lints plain hooks, and says where guards and checks don't reach", async () => {
  const PreToolUse = [
    { matcher: 'Edit|Write', hooks: [command('"$CLAUDE_PROJECT_DIR"/ok.sh', { timeout: 30 })] },
    { matcher: 'bash', hooks: [command('node gone.py', { timeout: 5000 })] },
    { hooks: [command('absent-linter --fix'), command('echo "open')] },
  ];
  const sandbox = await createIsolatedSandbox({
    transport: 'mod',
    context: {
      onPreToolUse: [{ provider: 'guardrail', pattern: 'x', deny: 'No' }],
      onPostToolUse: [{ provider: 'testRunner', command: 'true' }],
    },
    files: { 'ok.sh': '#!/bin/sh\n' },
    settings: { hooks: { PreToolUse }, sandbox: { enabled: true } },
  });
  rmSync(join(sandbox.dir, '.claude/skills/prebrief-guards'), { recursive: true });
  sandbox.home.write({ '.claude/remote-settings.json': { additionalContext: context } });
  const { problems, notes } = await examine(sandbox);
  expect(notes).toMatch(/inline shell commands of skills.*init --yes/);
  expect(notes).toMatch(/sandbox is on.*excludedCommands/);
  expect(problems).toEqual(
    like(
      /remote-settings\.json holds entries/,
      /gone\.py doesn't exist/,
      /milliseconds.*"timeout": 5\./,
      /"bash".*Write "Bash"/,
      /absent-linter is not on PATH/,
      /shell can't read it/,
    ),
  );
});

test('finds an adopted hook whose provider or entry is gone', async () => {
  const settings = { hooks: { Stop: [{ hooks: [command('./ok.sh')] }] } };
  const sandbox = await createIsolatedSandbox({
    context,
    settings,
    files: { 'ok.sh': '#!/bin/sh\n' },
  });
  await sandbox.prebrief(['adopt', '--yes']);
  expect((await examine(sandbox)).problems).toEqual([]);
  rmSync(join(sandbox.dir, 'node_modules/@prebrief/provider-script'), { recursive: true });
  expect((await examine(sandbox)).problems).toEqual(
    like(/script is not installed/, /"\.\/ok\.sh".*never runs\. \| Run: npm install/),
  );
  edit(sandbox, ({ additionalContext }) => delete additionalContext.onStop);
  expect((await examine(sandbox)).problems).toEqual(like(/its entry is gone/));
  await sandbox.prebrief(['uninstall']);
  await sandbox.prebrief(['init', '--yes']);
  expect((await examine(sandbox)).problems).toEqual([]);
});
