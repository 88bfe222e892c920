import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createSandbox, type Sandbox, type SandboxSetup } from './sandbox.js';

/** What a run on other content needs. Only Linux has the last two. */
const FOR_COPIES = [
  'du',
  'cp',
  'find',
  'grep',
  'rm',
  'rmdir',
  'xargs',
  'mkdir',
  'true',
  'perl',
  'unshare',
  'mount',
];
const PROGRAMS = ['node', 'npm', 'git', 'sh', 'bash', 'chmod', 'cat', ...FOR_COPIES];

/**
 * A sandbox for the commands that look around the machine. Its PATH is one folder, `bin` in its home, which has no
 * `claude`; only its own sessions can be found; and npm stays offline.
 */
export async function createIsolatedSandbox(setup?: SandboxSetup): Promise<Sandbox> {
  const sandbox = await createSandbox(setup);
  const bin = join(sandbox.home.dir, 'bin');
  mkdirSync(bin);
  for (const name of PROGRAMS) {
    const path = (process.env.PATH ?? '')
      .split(delimiter)
      .map((dir) => join(dir, name))
      .find(existsSync);
    if (path) symlinkSync(name === 'node' ? process.execPath : path, join(bin, name));
  }
  const npm = {
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  Object.assign(sandbox.env, { PATH: bin, PREBRIEF_RUNTIME_DIR: sandbox.home.dir, ...npm });
  return sandbox;
}
