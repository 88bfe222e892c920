import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';
import { FILES } from '../../../../tools/rig/shared-settings.js';

const run = async (sandbox, line) => (await sandbox.prebrief(line.split(' '))).stdout;
const declared = (sandbox) => JSON.parse(sandbox.read('.claude/settings.json')).additionalContext;
const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });

test('remove turns an inherited guard off, with no path of this machine, and leaves its file', async () => {
  const sandbox = await createIsolatedSandbox({
    transport: 'mod',
    context: { extends: './team/base.json' },
    files: FILES,
  });
  const decision = async () =>
    (await sandbox.hook('PreToolUse', bash('shred x'))).output.hookSpecificOutput
      ?.permissionDecision;
  expect(await decision()).toBe('deny');
  expect(await run(sandbox, 'remove script')).toContain('It comes from team/base.json');
  expect(declared(sandbox).onPreToolUse).toEqual([
    { ...FILES['team/base.json'].onPreToolUse[0], enabled: false },
  ]);
  expect([await decision(), sandbox.repo.git('status', '--short').trim()]).toEqual([
    undefined,
    'M .claude/settings.json',
  ]);
});

test('add and remove change an entry of prebrief:recommended through its id', async () => {
  const sandbox = await createIsolatedSandbox({ context: { extends: 'prebrief:recommended' } });
  const addedBy = async (line) => JSON.parse(await run(sandbox, `${line} --json`)).added;
  expect(await addedBy('add gitBranch')).toEqual([]);
  expect(await addedBy('add testRunner --set hold=false')).toMatchObject([
    { options: { hold: false }, overrides: ['prebrief:recommended'] },
  ]);
  expect(await addedBy('remove testRunner')).toMatchObject([{ enabled: false }]);
  expect(await addedBy('add testRunner')).toMatchObject([{ enabled: true }]);
});

test('a shared guardrail watches for a script beside it, also where another file gives it the command', async () => {
  const rule = { provider: 'guardrail', deny: 'No' };
  const files = {
    'base.json': {
      onPreToolUse: [
        { ...rule, id: 'g', command: 'ls' },
        { ...rule, command: './deploy.sh prod' },
      ],
    },
    'more.json': { onPreToolUse: [{ id: 'g', command: 'python manage.py flush' }] },
    'manage.py': '',
    'deploy.sh': '',
  };
  const context = { extends: ['./base.json', './more.json'] };
  const sandbox = await createIsolatedSandbox({
    context,
    files,
    prefix: "it's (a) ",
  });
  const decision = async (line) =>
    (await sandbox.hook('PreToolUse', bash(line))).output.hookSpecificOutput?.permissionDecision;
  const lines = ['python manage.py flush', './deploy.sh prod', 'python manage.py check'];
  expect(await Promise.all(lines.map(decision))).toEqual(['deny', 'deny', undefined]);
});
