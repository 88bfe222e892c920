// Starts the process that serves a project's sessions.
import { spawn } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, writeSync } from 'node:fs';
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

const [address = '', folder = '', projectDir = ''] = process.argv.slice(2);
const name = Math.random().toString(36).slice(-6);

/**
 * Listens at the address, or ends this process if another one is there. A new socket refuses
 * connections for a moment, as a dead one does, so it is made where no client looks, and moved.
 */
function listen(onListening: (socket: string) => void): void {
  if (process.platform === 'win32') {
    server.listen(address, () => onListening(address));
    return;
  }
  const draft = join(folder, `${name}.main`);
  mkdirSync(draft, { mode: 0o700 });
  process.on('exit', () => rmSync(draft, { recursive: true, force: true }));
  server.listen(join(draft, name), () => {
    // A folder can replace only an empty one, so this throws in all racing processes but one.
    renameSync(draft, address);
    onListening(join(address, name));
  });
}

const server = createServer();
listen((socket) => {
  try {
    writeSync(1, 'listening');
  } catch {
    // The client that started this process has gone, and the next one will find the socket.
  }
  // Starting a program takes less time while this process is still small.
  startWatchdog();
  const bundle = join(__dirname, 'serve.bundle.cjs');
  requireBundle<typeof import('./serve.bundle.js')>(bundle).serve(server, {
    address,
    socket,
    folder,
    projectDir,
  });
});
