import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';

/**
 * A spinning provider never notices that its parent was killed. So a shell waits beside it on a pipe from the parent,
 * and kills the process group when that closes.
 */
const TETHER = '(read _ <&4; kill -9 0) 2>&- 3<&- & exec "$@" 4<&-';

/** Any V8 flag voids the code cache of Node's own modules and doubles the start, so a shared process has none. */
export function spawnWorker(entry: string, projectDir: string, isShared: boolean): ChildProcess {
  const cwd = existsSync(projectDir) ? projectDir : undefined;
  const args = isShared ? [entry] : ['--max-old-space-size=1024', entry];
  if (process.platform === 'win32') {
    return spawn(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', 'pipe', 'ipc'], windowsHide: true });
  }
  return spawn('/bin/sh', ['-c', TETHER, 'sh', process.execPath, ...args], {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
    detached: true,
  });
}
