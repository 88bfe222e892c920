// What the real hosts say of the agent's own commands, and that a check is not repeated after one
// that passed.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeCode } from '../rig/agents/claude-code.js';
import { AGENTS, runAgent } from '../rig/agents/index.js';
import { createSandbox, startHost, use } from '../rig/index.js';

const RECORDER = `import { appendFileSync } from 'node:fs';
export default {
  name: 'recorder', description: 'd', batch: true, tracksEdits: true,
  provide({ event, env }) {
    for (const { succeeded, command } of event.tools ?? []) if (succeeded) appendFileSync(env.HOME + '/passed', command + '\\n');
  },
};`;

/**
 * By host: one reply with commands that end without an error, although they have not exited with 0.
 */
const UNFINISHED = {
  'claude-code': [
    use('Bash', { command: 'echo moved; sleep 3', timeout: 1000 }),
    use('Bash', { command: 'sleep 1', run_in_background: true }),
    use('Bash', { command: 'grep absent package.json' }),
    use('Bash', { command: 'touch refused' }),
  ],
  copilot: [use('bash', { command: 'sleep 1', description: 'Run', mode: 'async' })],
  gemini: [
    use('run_shell_command', { command: 'sleep 3', is_background: true }),
    use('run_shell_command', { command: 'kill -9 $$' }),
  ],
};

test.each(AGENTS)('in $name, a command has succeeded only if the host says so', async (agent) => {
  const sandbox = await createSandbox({
    context: { onPostToolUse: ['./recorder.mjs'] },
    settings: { permissions: { deny: ['Bash(touch:*)'] } },
    files: { 'recorder.mjs': RECORDER },
  });
  await sandbox.prebrief(['init', '--yes', '--host', agent.name]);
  sandbox.home.write({ passed: '' });
  const replies = [
    [agent.shell('echo bad; exit 3'), agent.shell('echo good')],
    UNFINISHED[agent.name],
  ];
  const { requests } = await runAgent(agent, sandbox, { script: (_, index) => replies[index] });
  expect(requests.at(-1).text).toContain('good');
  // Codex tells its hooks no exit code.
  expect(readFileSync(join(sandbox.home.dir, 'passed'), 'utf8')).toBe(
    agent.name === 'codex' ? '' : 'echo good\n',
  );
});

test("the agent's own passing run stands, unless a file has changed during it", async () => {
  const script =
    'echo >> "$HOME/runs"; ! grep bad a.txt || exit 1; [ ! -e "$HOME/spoil" ] || echo bad > a.txt';
  const sandbox = await createSandbox({
    transport: 'mod',
    context: { onStop: [{ provider: 'testRunner', hold: false }] },
    files: { 'package.json': { private: true, scripts: { test: script } }, 'a.txt': 'fine\n' },
  });
  const work = (name) => [
    ...claudeCode.edit([{ file: join(sandbox.dir, name), to: 'new' }]),
    claudeCode.shell('npm test'),
  ];
  const replies = [work('b.txt'), undefined, work('c.txt')];
  const host = await startHost(sandbox, { script: (_, index) => replies[index] });
  await host.prompt('Go');
  expect(readFileSync(join(sandbox.home.dir, 'runs'), 'utf8')).toBe('\n');
  sandbox.home.write({ spoil: '' });
  await host.prompt('Go on');
  await host.end();
  expect(host.user().match(/Checked.*/g)).toEqual([
    expect.stringContaining('the command succeeds (npm test)'),
    expect.stringContaining('the command now fails'),
  ]);
});
