import { expect, test } from 'vitest';
import { createSandbox } from '../../../../tools/rig/sandbox.js';

test('says what is left, and the commands that it gives remove the entries and name the packages', async () => {
  const devDependencies = { prebrief: '1', '@acme/prebrief-provider-x': '1', vitest: '4' };
  const sandbox = await createSandbox({ files: { 'package.json': { devDependencies } } });
  await sandbox.prebrief(['init', '--yes', '--no-install']);
  const { stdout } = await sandbox.prebrief(['uninstall']);
  expect(stdout).toContain('npm uninstall --save-dev prebrief @acme/prebrief-provider-x\n');
  const [, advised] = /Your entries.*\n +npx prebrief (.*)/.exec(stdout);
  expect((await sandbox.prebrief(advised.split(' '))).stdout).not.toContain('Your entries');
  expect(sandbox.repo.git('status', '--porcelain')).toBe('');
});

test('with --entries, keeps all else that the settings say', async () => {
  const settings = { env: { A: 'b' } };
  const context = { onSessionStart: ['gitBranch'] };
  const sandbox = await createSandbox({ settings, context, transport: 'mod' });
  await sandbox.prebrief(['uninstall', '--entries']);
  expect(JSON.parse(sandbox.read('.claude/settings.json'))).toEqual(settings);
});

test('keeps the entries that another host still uses, and the packages of a project that is wired', async () => {
  const files = {
    'package.json': { workspaces: ['web'] },
    'web/package.json': { devDependencies: { prebrief: '1' } },
  };
  const sandbox = await createSandbox({ context: { onSessionStart: ['gitBranch'] }, files });
  await sandbox.prebrief(['init', '--yes', '--host', 'claude,codex']);
  const before = sandbox.read('.claude/settings.json');
  const refused = await sandbox.prebrief(['uninstall', '--entries', '--host', 'codex']);
  expect([refused.code, sandbox.read('.claude/settings.json')]).toEqual([1, before]);
  expect((await sandbox.prebrief(['uninstall', '--user'])).stdout).not.toContain('npm uninstall');
  expect((await sandbox.prebrief(['uninstall'])).stdout).toContain(
    `(cd ${sandbox.dir}/web && npm uninstall --save-dev prebrief)`,
  );
});
