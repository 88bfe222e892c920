import { expect, test } from 'vitest';
import { KEYS, occurrences, openTerminal } from '../../../../tools/rig/index.js';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';

const both = (...entries) => ({ onSessionStart: entries, onUserPromptSubmit: ['gitBranch'] });

test('takes the latest session or the one named, and says when there is none', async () => {
  const sandbox = await createIsolatedSandbox({ context: both('gitBranch') });
  expect(await sandbox.prebrief(['log'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No session is live'),
  });
  await sandbox.hook('SessionStart', { session_id: 'older' });
  await sandbox.hook('Stop', { session_id: 'newer' });
  expect(await sandbox.prebrief(['log'])).toMatchObject({
    stdout: expect.stringMatching(/^\s*Stop at .*no entry listens\n$/),
    stderr: expect.stringMatching(/Session newer[\s\S]*Also live.*\n +older/),
  });
  expect((await sandbox.prebrief(['log', '--session', 'old'])).stdout).toContain(
    'prebrief Git branch',
  );
  expect(
    (await sandbox.prebrief(['log'], { env: { CLAUDE_CODE_SESSION_ID: 'older' } })).stdout,
  ).toContain('prebrief Git branch');
  expect((await sandbox.prebrief(['log', '--session', 'other'])).code).toBe(1);
});

test('--follow waits for a session, prints each event once, and goes on to the next session', async () => {
  const sandbox = await createIsolatedSandbox({ context: both('gitBranch') });
  const terminal = openTerminal(sandbox, sandbox.bin, ['log', '--follow'], { patience: 0 });
  await terminal.until(/Waiting for a session/);
  await sandbox.hook('SessionStart');
  await terminal.until(/SessionStart at/);
  await sandbox.hook('UserPromptSubmit', { prompt: 'Hello' });
  expect(occurrences(await terminal.until(/UserPromptSubmit at/), 'SessionStart at')).toBe(1);
  await sandbox.hook('SessionEnd');
  await terminal.until(/Session s1 has ended/);
  await sandbox.hook('SessionStart', { session_id: 's2' });
  await terminal.until(/Session s2 in[\s\S]*SessionStart at/);
  await terminal.press(KEYS.ctrlC);
  await terminal.exited;
});
