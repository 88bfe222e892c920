// The least that any program would take for the same job. Measured beside Prebrief, they show what bounds a figure.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { SandboxSetup } from '../rig/sandbox.js';

const STATUS = ['--no-optional-locks', 'status', '--porcelain', '--branch'];

const mod = (body: string): SandboxSetup => ({
  files: {
    '.claude/skills/floor/.claude-plugin/plugin.json': { name: 'floor', description: 'The least that a mod can do.' },
    '.claude/skills/floor/hooks/hooks.json': { modules: ['./register.js'] },
    '.claude/skills/floor/hooks/register.js': `export function register(on) {\n${body}\n}\n`,
  },
});

/** Runs `git status` at each prompt, and tells the model when that has changed. */
export const GIT_STATUS_MOD = mod(`let last;
on('classic.UserPromptSubmit', async ($, event, next) => {
  const { stdout } = await $.process.run(${JSON.stringify(['git', ...STATUS])}, {});
  const isNew = stdout !== last;
  last = stdout;
  return { ...(await next(event)), ...(isNew && { additionalContext: [stdout] }) };
});`);

/** Hears the events of a tool call and does nothing. At the start it shows that it is loaded. */
export const IDLE_MOD = mod(
  [
    "on('classic.SessionStart', async ($, event, next) => ({ ...(await next(event)), additionalContext: ['The mod is loaded'] }));",
    ...['tool.call', 'classic.PreToolUse', 'classic.PostToolUse', 'classic.PostToolBatch'].map(
      (name) => `on('${name}', ($, event, next) => next(event));`,
    ),
  ].join('\n'),
);

/** A hook that reads its payload, and has one empty answer from a session's socket. */
export const SOCKET_CLIENT = {
  'floor/client.cjs': `JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const socket = require('node:net').connect(process.argv[2], () => socket.write('GET /none HTTP/1.0\\r\\n\\r\\n'));
socket.on('data', (bytes) => process.exit(bytes.includes('HTTP') ? 0 : 1));`,
};

/** A hook that starts two processes side by side, as Prebrief's first does. One of them runs `git status` and `git log`. */
export const THREE_PROCESSES = {
  'floor/hook.cjs': `const { spawn } = require('node:child_process');
for (const name of ['idle', 'git']) spawn(process.execPath, [\`\${__dirname}/\${name}.cjs\`], { stdio: 'inherit' });`,
  'floor/idle.cjs': "require('node:net');",
  'floor/git.cjs': `const { spawn } = require('node:child_process');
for (const args of [${JSON.stringify(STATUS)}, ['log', '-5', '--oneline']]) spawn('git', args, { stdio: 'inherit' });`,
};

/** The resident megabytes of a Node process that only waits. Linux only. */
export async function idleNodeMemory(): Promise<number> {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume(); console.log()']);
  await once(child.stdout, 'data');
  const [, kilobytes] = /^Rss:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/smaps_rollup`, 'utf8')) ?? [];
  child.kill();
  return Number(kilobytes) / 1024;
}
