import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Origin } from '@prebrief/runtime';
import type { Address } from './address.js';
import { request } from './request.js';

const START_MS = 20_000;

export interface Target extends Origin {
  /** The host's name. */
  host: string;
  /** The folder of the built files. */
  dist: string;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

function isAbandoned(lock: string): boolean {
  try {
    if (Date.now() - statSync(lock).mtimeMs > START_MS + 5000) return true;
    const holder = Number(readFileSync(lock, 'utf8'));
    if (holder > 0) process.kill(holder, 0);
    return false;
  } catch (error) {
    return error instanceof Error && 'code' in error && error.code === 'ESRCH';
  }
}

async function takeLock(lock: string, isUp: () => Promise<boolean>): Promise<'taken' | 'running' | 'failed'> {
  for (;;) {
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx', mode: 0o600 });
      return 'taken';
    } catch (error) {
      if (!(error instanceof Error && 'code' in error && error.code === 'EEXIST')) return 'failed';
    }
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    else await pause(20);
    if (await isUp()) return 'running';
  }
}

/** Makes sure that one process listens at the address, however many clients race. `replaced`: a dead one was there. */
export async function start({ socket, lock }: Address, target: Target): Promise<'running' | 'replaced' | 'failed'> {
  const isUp = async (): Promise<boolean> => {
    const response = await request(socket, 'status', '{}');
    // A full backlog is a live process too.
    return response.kind === 'answered' || (response.kind === 'unreached' && response.code === 'EAGAIN');
  };
  const state = await takeLock(lock, isUp);
  if (state !== 'taken') return state;
  try {
    if (await isUp()) return 'running';
    const wasThere = process.platform !== 'win32' && existsSync(socket);
    if (wasThere) rmSync(socket, { force: true });
    return (await launch(socket, target)) ? (wasThere ? 'replaced' : 'running') : 'failed';
  } finally {
    rmSync(lock, { force: true });
  }
}

function launch(socket: string, { dist, host, sessionId, projectDir }: Target): Promise<boolean> {
  // Only a session's first event needs it, and `import()` would start the whole module loader.
  const { spawn }: typeof import('node:child_process') = require('node:child_process');
  const args = [join(dist, 'session.cjs'), socket, projectDir, sessionId, host];
  const cwd = existsSync(projectDir) ? projectDir : undefined;
  const child = spawn(process.execPath, args, {
    cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
  });
  return new Promise((resolve) => {
    const finish = (isListening: boolean): void => {
      clearTimeout(timer);
      child.stdout?.destroy();
      child.unref();
      if (!isListening) child.kill('SIGKILL');
      resolve(isListening);
    };
    const timer = setTimeout(finish, START_MS, false);
    child.on('error', () => finish(false));
    child.stdout?.once('data', () => finish(true)).once('end', () => finish(false));
  });
}
