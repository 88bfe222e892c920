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
