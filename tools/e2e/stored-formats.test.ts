import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createSandbox, DOORS, occurrences, runHost, use } from '../rig/index.js';

// Each fixture is the .claude folder as that release wrote it. Add one when the wiring changes; never edit one.
const fixtures = join(import.meta.dirname, 'fixtures');

describe.each(readdirSync(fixtures).filter((name) => name.startsWith('wired-by-')))('a project %s', (name) => {
  async function stored() {
    const sandbox = await createSandbox();
    cpSync(join(fixtures, name, 'claude'), join(sandbox.dir, '.claude'), { recursive: true });
    return sandbox;
  }

  test.each(DOORS)('works through the %s door', async (door) => {
    const sandbox = await stored();
    if (door === 'command') rmSync(join(sandbox.dir, '.claude/skills'), { recursive: true });
    const host = await runHost(sandbox, 'Go', { script: [[use('Bash', { command: 'true' })]] });
    const counts = ['type="git_branch"', '\nA note on prompts\n', 'Refused'].map((part) =>
      occurrences(host.requests[1].text, part),
    );
    expect([counts, sandbox.read('runs')]).toEqual([[1, 1, 1], 'ran\n']);
    expect(host.events.some(({ subtype }) => subtype === 'ui_log')).toBe(door === 'mod');
  });

  test('has a mod that doctor finds no fault with', async () => {
    const { stdout } = await (await stored()).prebrief(['doctor', '--json']);
    expect([JSON.parse(stdout), stdout.includes('mod-outdated')]).toEqual([expect.any(Object), false]);
  });

  test('is unwired whole', async () => {
    const sandbox = await stored();
    await sandbox.prebrief(['uninstall']);
    expect(sandbox.read('.claude/settings.json')).not.toMatch(/prebrief|adopted/i);
    expect([sandbox.read('.claude/settings.json'), sandbox.has('.claude/skills')]).toEqual([
      expect.stringContaining('"echo ran >> runs'),
      false,
    ]);
  });
});
