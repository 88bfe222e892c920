import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AGENTS, runAgent } from '../rig/agents/index.js';
import { createSandbox } from '../rig/sandbox.js';

const WORK = {
  'app.js': Buffer.from('export const answer = 42;\r\n'),
  'notes/plan.bin': Buffer.from([0, 255, 10, 13, 200]),
};

test.each(AGENTS)(
  'in $name, the work that a failing script wipes is noticed and comes back',
  async (agent) => {
    const tidy = '#!/bin/sh\ngit checkout -q .\ngit clean -qfd notes\nexit 1\n';
    const sandbox = await createSandbox({ files: { 'app.js': 'export {};\n', 'tidy.sh': tidy } });
    expect((await sandbox.prebrief(['init', '--yes', '--host', agent.name])).stdout).toContain(
      'lostWork',
    );
    sandbox.repo.commit('Wire Prebrief');
    sandbox.write(WORK);
    chmodSync(join(sandbox.dir, 'notes/plan.bin'), 0o600);

    const { requests } = await runAgent(agent, sandbox, { script: [[agent.shell('./tidy.sh')]] });
    expect(requests.at(-1).text).toContain('wiped uncommitted work in app.js, notes/plan.bin');
    expect(sandbox.has('notes')).toBe(false);

    expect((await sandbox.prebrief(['restore', '--yes'])).stdout).toContain('Restored 2 files.');
    for (const [name, bytes] of Object.entries(WORK))
      expect(readFileSync(join(sandbox.dir, name))).toEqual(bytes);
    expect(statSync(join(sandbox.dir, 'notes/plan.bin')).mode & 0o777).toBe(0o600);
  },
);
