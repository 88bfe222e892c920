import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';

test('each of twelve guardrails has a name of its own in init, doctor, check and stats', async () => {
  const patterns = [...'abcdefghijkl'].map((letter) => `forbidden-${letter}`);
  const guards = patterns.map((pattern) => ({ provider: 'guardrail', pattern, deny: 'No.' }));
  const checks = ['a', 'b'].map((id) => ({ id: `lint-${id}`, provider: './lint.mjs', rule: id }));
  const sandbox = await createIsolatedSandbox({
    context: { onPreToolUse: guards, onPostToolUse: checks },
    files: { 'lint.mjs': "export default { name: 'lint', description: 'd', provide() {} };" },
  });
  const namesIn = async (...args) => {
    const { stdout } = await sandbox.prebrief(args);
    return [...new Set(stdout.match(/guardrail forbidden-\w|lint-\w/g))].sort();
  };
  const all = [...patterns.map((pattern) => `guardrail ${pattern}`), 'lint-a', 'lint-b'];
  expect(await namesIn('init', '--yes')).toEqual(all);
  expect(await namesIn('doctor')).toEqual(all);
  expect(await namesIn('stats', '--json')).toEqual(all);
  // Only the entries that give feedback on edits take part in a check.
  expect(await namesIn('check')).toEqual(['lint-a', 'lint-b']);
  // None of these commands is a session.
  expect((await sandbox.prebrief(['stats'])).stdout).toContain('Nothing has been counted yet.');
});

test('list and doctor count the rules of the preset, and name one that is off, changed or wrong', async () => {
  const onPreToolUse = [
    { id: 'safe-sql', enabled: false },
    { id: 'safe-stashes', priority: 'high' },
    { id: 'safe-secrets', raeds: 'x' },
  ];
  const sandbox = await createIsolatedSandbox({
    context: { extends: 'prebrief:safe', onPreToolUse },
  });
  const printed = async (...args) => (await sandbox.prebrief(args)).stdout;
  const idsIn = (text) => [...new Set(text.match(/safe-[\w-]+/g))].sort();
  const named = ['safe-secrets', 'safe-sql', 'safe-stashes'];

  const all = idsIn(await printed('list', '--json'));
  expect(all).toEqual(expect.arrayContaining([...named, 'safe-force-push']));
  expect(idsIn(await printed('doctor', '--json'))).toEqual(all);
  const others = all.length - named.length;
  const list = await printed('list');
  expect(idsIn(list)).toEqual(named);
  expect(list).toMatch(new RegExp(`prebrief:safe +on +project +PreToolUse +${others} rules`));
  const doctor = await printed('doctor');
  expect(idsIn(doctor)).toEqual(named);
  expect(doctor).toContain(`Ready: safe-stashes, ${others} rules of prebrief:safe.`);
});
