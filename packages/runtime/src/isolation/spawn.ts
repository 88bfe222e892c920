import { type ChildProcess, spawn } from 'node:child_process';

/** A small young generation keeps a long-lived process's memory flat. */
export const LEAN_HEAP = '--max-semi-space-size=2';

/**
 * A spinning provider never notices that its parent was killed. So a shell waits beside it on a pipe from the parent,
 * and kills the process group when that closes.
 */
const TETHER = '(read _ <&4; kill -9 0) 2>&- 3<&- & exec "$@" 4<&-';

export function spawnWorker(entry: string, cwd: string): ChildProcess {
  const args = [LEAN_HEAP, '--max-old-space-size=1024', entry];
  if (process.platform === 'win32') {
    return spawn(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', 'pipe', 'ipc'], windowsHide: true });
  }
  return spawn('/bin/sh', ['-c', TETHER, 'sh', process.execPath, ...args], {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
    detached: true,
  });
}
