import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createSandbox, occurrences, runHost, TRANSPORTS, use } from '../rig/index.js';

// Each fixture is the .claude folder as that release wrote it. Add one when the wiring changes; never edit one.
const fixtures = join(import.meta.dirname, 'fixtures');

describe.each(readdirSync(fixtures).filter((name) => name.startsWith('wired-by-')))('a project %s', (name) => {
  async function stored() {
    const sandbox = await createSandbox();
    cpSync(join(fixtures, name, 'claude'), join(sandbox.dir, '.claude'), { recursive: true });
    return sandbox;
  }

  test.each(TRANSPORTS)('works under the %s transport', async (transport) => {
    const sandbox = await stored();
    if (transport === 'command') rmSync(join(sandbox.dir, '.claude/skills'), { recursive: true });
    const host = await runHost(sandbox, 'Go', { script: [[use('Bash', { command: 'true' })]] });
    const counts = ['type="git_branch"', '\nA note on prompts\n', 'Refused'].map((part) =>
      occurrences(host.requests[1].text, part),
    );
    expect([counts, sandbox.read('runs')]).toEqual([[1, 1, 1], 'ran\n']);
    expect(host.events.some(({ subtype }) => subtype === 'ui_log')).toBe(transport === 'mod');
  });

  test('has wiring that doctor finds no fault with, and that init brings up to date', async () => {
    const sandbox = await stored();
    const { checks } = JSON.parse((await sandbox.prebrief(['doctor', '--json'])).stdout);
    expect(checks.filter(({ code }) => /-(outdated|doubled)$|^hook-/.test(code))).toEqual([]);

    await sandbox.prebrief(['init', '--yes']);
    const commands = Object.values(JSON.parse(sandbox.read('.claude/settings.json')).hooks)
      .flat()
      .flatMap(({ hooks }) => hooks.map(({ command }) => command));
    expect(commands.filter((command) => command.length > 120)).toEqual([]);
    await runHost(sandbox, 'Go', { script: [[use('Bash', { command: 'true' })]] });
    expect(sandbox.read('runs')).toBe('ran\n');
  });

  test('is unwired whole', async () => {
    const sandbox = await stored();
    await sandbox.prebrief(['uninstall']);
    expect(sandbox.read('.claude/settings.json')).not.toMatch(/prebrief|adopted/i);
    expect([
      sandbox.read('.claude/settings.json'),
      sandbox.has('.claude/skills') || sandbox.has('.claude/prebrief'),
    ]).toEqual([expect.stringContaining('"echo ran >> runs'), false]);
  });
});
