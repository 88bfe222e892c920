// Starts the process that serves a project's sessions.
import { spawn } from 'node:child_process';
import { writeSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { requireBundle } from '@prebrief/runtime/code-cache';
import WATCHDOG from './daemon/watchdog.sh?raw';

const SIGN_OF_LIFE_MS = 1000;

/**
 * Has a shell kill this process's group if the process dies, or freezes for about 15 seconds. So no
 * client waits for ever, and nothing that a provider has started is left behind.
 */
function startWatchdog(): void {
  if (process.platform === 'win32') return;
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'sh', String(process.pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    // In a group of its own, it is spared the signals that a user's script sends to this group.
    detached: true,
    cwd: '/',
  });
  watchdog.on('error', () => {});
  // Unlike most signals, this one does no harm if it comes before the shell has set its trap.
  setInterval(() => watchdog.kill('SIGURG'), SIGN_OF_LIFE_MS);
}

const [socket = '', folder = '', projectDir = ''] = process.argv.slice(2);

// If another process has created the socket first, `listen` throws, and this process ends.
const server = createServer().listen(socket, () => {
  try {
    writeSync(1, 'listening');
  } catch {
    // The client that started this process has gone, and the next one will find the socket.
  }
  // Starting a program takes less time while this process is still small.
  startWatchdog();
  const bundle = join(__dirname, 'serve.bundle.cjs');
  requireBundle<typeof import('./serve.bundle.js')>(bundle).serve(server, {
    socket,
    folder,
    projectDir,
  });
});
