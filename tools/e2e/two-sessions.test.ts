import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSandbox } from '../rig/index.js';

test("another session's edit is that session's, and a checkout runs one check at a time", async () => {
  // It lasts long enough for a second run to begin beside it, if that were allowed.
  const command =
    'echo begin >> "$HOME/runs"; sleep 0.5; echo end >> "$HOME/runs"; ! grep bad a.txt';
  const sandbox = await createSandbox({
    context: { onStop: [{ provider: 'testRunner', command }] },
    files: { 'a.txt': 'fine\n' },
  });
  const [one, two] = ['one', 'two'].map(
    (session_id) => (event, fields) => sandbox.hook(event, { session_id, ...fields }),
  );
  async function write(session, name, content) {
    const tool_input = { file_path: join(sandbox.dir, name), content };
    const call = { tool_name: 'Write', tool_input, tool_use_id: `${name} ${content}` };
    await session('PreToolUse', call);
    sandbox.write({ [name]: content });
    await session('PostToolBatch', { tool_calls: [call] });
  }
  for (const session of [one, two]) await session('UserPromptSubmit', { prompt: 'Go' });

  const outdated = {
    tool_name: 'Bash',
    tool_input: { command: 'npm outdated' },
    tool_use_id: 'outdated',
  };
  await one('PreToolUse', outdated);
  await write(two, 'a.txt', 'bad\n');
  await one('PostToolBatch', { tool_calls: [outdated] });
  expect((await one('Stop')).output).toEqual({});
  expect(JSON.stringify((await two('Stop')).output)).toContain('New test failure');

  await write(two, 'a.txt', 'mended\n');
  await one('UserPromptSubmit', { prompt: 'Go on' });
  await write(one, 'b.txt', 'new\n');
  sandbox.home.write({ runs: '' });
  const receipts = await Promise.all([one('Stop'), two('Stop')]);
  expect(receipts.map(({ user }) => user)).toEqual(
    receipts.map(() => expect.stringContaining('the command succeeds')),
  );
  expect(readFileSync(join(sandbox.home.dir, 'runs'), 'utf8')).toMatch(/^(begin\nend\n)+$/);
  expect(sandbox.sessionPids()).toHaveLength(1);
});
