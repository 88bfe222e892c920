// Starts the process that serves a project's sessions.
import { spawn } from 'node:child_process';
import { existsSync, linkSync, renameSync, unlinkSync, writeSync } from 'node:fs';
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

// A new socket refuses connections for a moment, and a client would remove it as a dead process's.
// So it starts under a name that no client knows. A pipe on Windows has no such moment.
const firstName =
  process.platform === 'win32' ? socket : join(folder, `${Math.random().toString(36)}.main`);

/** Gives the listening socket its real name, or ends this process if another one has that name. */
function publishSocket(): void {
  try {
    // Unlike renaming, this fails if the name is taken.
    linkSync(firstName, socket);
    unlinkSync(firstName);
  } catch {
    if (existsSync(socket)) {
      unlinkSync(firstName);
      process.exit(1);
    }
    // This file system has no hard links.
    renameSync(firstName, socket);
  }
}

const server = createServer().listen(firstName, () => {
  if (firstName !== socket) publishSocket();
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
