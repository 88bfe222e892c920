import { ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Socket } from 'node:net';

/**
 * A spinning provider never notices that its parent was killed. So a shell waits beside it on a pipe from the parent,
 * and kills the process group when that closes.
 */
const TETHER = '(read _ <&4; kill -9 0) 2>&- 3<&- & exec "$@" 4<&-';

const inFolder = (dir: string): SpawnOptions => ({ cwd: existsSync(dir) ? dir : undefined, windowsHide: true });

const tethered = (args: readonly string[], options: SpawnOptions): ChildProcess =>
  spawn('/bin/sh', ['-c', TETHER, 'sh', process.execPath, ...args], { ...options, detached: true });

/** Any V8 flag voids the code cache of Node's own modules and doubles the start, so a shared process has none. */
export function spawnWorker(entry: string, projectDir: string, isShared: boolean): ChildProcess {
  const args = isShared ? [entry] : ['--max-old-space-size=1024', entry];
  return process.platform === 'win32'
    ? spawn(process.execPath, args, { ...inFolder(projectDir), stdio: ['ignore', 'ignore', 'pipe', 'ipc'] })
    : tethered(args, { ...inFolder(projectDir), stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'] });
}

/**
 * Starts the session process, and beside it the shared provider process, so that neither waits for the other to boot.
 * Both get one pair of sockets as their channel, and a second as the tether. Windows can't hand sockets on like that.
 */
export function spawnSession(args: readonly string[], workerEntry: string, projectDir: string): ChildProcess {
  const options = { ...inFolder(projectDir), detached: true };
  const env = { ...process.env, NODE_CHANNEL_FD: '3' };
  // It comes first because the shell needs a child's end of the tether: the other doesn't block.
  const worker =
    process.platform === 'win32'
      ? undefined
      : tethered([workerEntry], { ...options, env, stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  worker?.on('error', () => {}).unref();
  if (!worker?.pid) return spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'ignore'] });

  const ends = worker.stdio.slice(3);
  const session = spawn(process.execPath, args, { ...options, env, stdio: ['ignore', 'pipe', 'ignore', ...ends] });
  for (const end of ends) end?.destroy();
  return session;
}

/** In the session process: the provider process that `spawnSession` started beside it. Its tether ends it. */
export function inheritedWorker(): ChildProcess | undefined {
  if (!process.send) return undefined;
  const tether = new Socket({ fd: 4, readable: false });
  const worker = Object.assign(new ChildProcess(), { send: process.send.bind(process), stdio: [tether] });
  process.on('message', (message) => worker.emit('message', message));
  // Only a parent learns how a process ended. Nobody is told that of a shared one, whose providers just run again.
  process.on('disconnect', () => worker.emit('exit', 1, null));
  return worker;
}
