import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSandbox } from '../../../../tools/rig/sandbox.js';

const SETTINGS = '.claude/settings.json';

async function locked(path, mode) {
  const sandbox = await createSandbox({
    context: { onSessionStart: [{ provider: 'file', path: 'notes.md' }] },
    files: { 'notes.md': 'Deploy on Mondays.' },
  });
  sandbox.leaveRoot();
  chmodSync(join(sandbox.dir, path), mode);
  // Or its owner could not remove it.
  sandbox.closers.push(() => chmodSync(join(sandbox.dir, path), 0o700));
  return sandbox;
}

test.each([
  ['notes.md', /notes\.md can't be read \(EACCES\)/],
  [SETTINGS, /settings\.json can't be read \(EACCES/],
])('an unreadable %s is named', async (path, message) => {
  const { user, model } = await (await locked(path, 0)).hook('SessionStart');
  expect(user).toMatch(message);
  expect(model).not.toContain('Mondays');
});

test("init in a folder that it can't write says so, and leaves it as it was", async () => {
  const sandbox = await locked('.claude', 0o555);
  const before = sandbox.read(SETTINGS);
  const { code, stderr } = await sandbox.prebrief(['init', '--yes']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/\.claude.*EACCES|EACCES.*\.claude/)]);
  expect([readdirSync(join(sandbox.dir, '.claude')), sandbox.read(SETTINGS)]).toEqual([
    ['settings.json'],
    before,
  ]);
});
