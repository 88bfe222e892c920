// Gets an event to the project's process, and starts that process where there is none.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Disruption } from '@prebrief/runtime';
import { addressesOf, socketAt } from './address.js';
import { END_OF_ANSWER, END_OF_REQUEST, type Header } from './protocol.js';

/** A frozen process's watchdog kills it sooner than this, but Windows has no watchdog. */
const SILENCE_MS = 30_000;
const MAX_ATTEMPTS = 6;

/**
 * Sends one request. If there is no answer, `failure` is the word that the process replied with, or
 * the code of the error in connecting. It is missing if the process died or fell silent.
 */
function request(path: string, text: string): Promise<{ answer?: string; failure?: string }> {
  return new Promise((resolve) => {
    let received = '';
    const socket = connect(path, () => socket.write(text)).setEncoding('utf8');
    socket.on('data', (chunk) => {
      received += chunk;
    });
    socket.setTimeout(SILENCE_MS, () => socket.destroy());
    socket.on('error', ({ syscall, code }: NodeJS.ErrnoException) => {
      if (syscall === 'connect') resolve({ failure: code });
    });
    socket.on('close', () => {
      const [, word, rest = ''] = /^(?:working\n)*(?!working)(\w+)\n(.*)/s.exec(received) ?? [];
      if (word !== 'answer') resolve({ failure: word });
      else
        resolve(
          rest.endsWith(END_OF_ANSWER) ? { answer: rest.slice(0, -END_OF_ANSWER.length) } : {},
        );
    });
  });
}

/**
 * Starts a process, and says whether it listens. Clients that race may each start one, but only one
 * of those can take the address, and the others end at once.
 */
function start(
  dist: string,
  address: string,
  folder: string,
  projectDir: string,
): Promise<boolean> {
  // Only a project's first event needs it, and `import()` would start Node's whole module loader.
  const { spawn }: typeof import('node:child_process') = require('node:child_process');
  const child = spawn(process.execPath, [join(dist, 'session.cjs'), address, folder, projectDir], {
    cwd: existsSync(projectDir) ? projectDir : undefined,
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  return new Promise((resolve) => {
    const fail = (): void => resolve(false);
    setTimeout(fail, SILENCE_MS);
    child.on('error', fail);
    child.stdout?.on('data', () => resolve(true)).on('end', fail);
  });
}

/** Of a pipe on Windows, only connecting can tell that. */
const isTaken = (address: string): boolean => process.platform !== 'win32' && !!socketAt(address);

/** Without `answer`, no process could answer, and `disruption` says what went wrong on the way. */
export async function sendEvent(
  payload: string,
  dist: string,
  projectDir: string,
  { transport, disruption }: Omit<Header, 'version'>,
): Promise<{ answer?: string; disruption?: Disruption }> {
  const { version } = JSON.parse(readFileSync(join(dist, '../package.json'), 'utf8'));
  const variables = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  for (const { address, folder } of addressesOf(projectDir, dist, process.env)) {
    let canStart = true;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const socket = socketAt(address);
      const header = JSON.stringify({ version, transport, disruption } satisfies Header);
      const text = [header, payload, ...variables].join('\0') + END_OF_REQUEST;
      const { answer, failure } = socket ? await request(socket, text) : { failure: 'ENOENT' };
      if (answer !== undefined) return { answer };
      if (failure === 'failed') return { disruption: 'broken' };
      if (failure === 'outdated') disruption ??= 'upgraded';
      if (!failure) {
        if (disruption === 'abandoned') return { disruption };
        if (disruption !== 'oversized')
          disruption = disruption === 'interrupted' ? 'abandoned' : 'interrupted';
      }
      const isDead = failure === 'ECONNREFUSED' || !failure;
      if (isDead && socket && socket !== address) rmSync(socket, { force: true });
      if (isTaken(address)) continue;
      if (!canStart) break;
      // If the new process has ended but the address is taken, another client's process was quicker.
      canStart = (await start(dist, address, folder, projectDir)) || isTaken(address);
    }
  }
  return { disruption };
}
