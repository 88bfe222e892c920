import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../tools/rig/isolated.js';

test('every command has examples in its help', async () => {
  const sandbox = await createIsolatedSandbox();
  const { stdout } = await sandbox.prebrief(['--help']);
  const names = stdout.match(/(?<=^ {2})(?!help|prebrief)[a-z]+(?= )/gm);
  expect(names).toEqual(expect.arrayContaining(['add', 'remove', 'list', 'doctor', 'stats']));
  for (const name of names) {
    const help = await sandbox.prebrief([name, '--help']);
    expect(help.stdout).toMatch(new RegExp(`Examples:\\n.*prebrief ${name}`));
  }
});

test('a command keeps its compiled code for the next, and nothing that passed through it', async () => {
  const sandbox = await createIsolatedSandbox({
    context: { onSessionStart: [{ provider: 'file', text: 'A private note' }] },
    env: { DEPLOY_TOKEN: 'a-made-up-value' },
  });
  const cache = join(sandbox.home.dir, `prebrief-code-${process.getuid()}`);
  rmSync(cache, { recursive: true });
  expect((await sandbox.prebrief(['list'])).stdout).toContain('A private note');
  const kept = readdirSync(cache)
    .map((name) => readFileSync(join(cache, name), 'latin1'))
    .join();
  const texts = ['In your settings', 'A private note', 'a-made-up-value', sandbox.dir];
  expect(texts.filter((text) => kept.includes(text))).toEqual(['In your settings']);
});
