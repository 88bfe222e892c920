// The three places where a provider can run. The same messages lead to each.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import { endTree } from '@prebrief/kit/process';
import type { Message } from './channel.js';
import { serveProvider } from './worker.js';

/** The session's end of the way to one provider. */
export interface Link {
  send(message: Message): void;
  /** `isStuck` means that the provider has given no sign of life. */
  end(isStuck: boolean): void;
  /** How long the provider may take to give a sign of life. */
  patienceMs: number;
}

/** `lost` takes the rest of a sentence that starts with the provider's name. */
export type Connect = (receive: (message: Message) => void, lost: (why: string) => void) => Link;

const CHILD_PATIENCE_MS = 1500;
/** On a shared thread, another session's heavy work may be the cause of the delay. */
const SHARED_PATIENCE_MS = 20_000;

const workerEntry = (cliDir: string): string => join(cliDir, 'dist', 'worker.cjs');

export const onThisThread =
  (file: string): Connect =>
  (receive) => ({
    send: serveProvider(file, receive),
    end: () => {},
    patienceMs: SHARED_PATIENCE_MS,
  });

let secondThread: Worker | undefined;

/** Stopping only the thread would leave its commands running and its locks held. */
const giveUpProcess = (): void => void process.kill(process.pid, 'SIGKILL');

/** One thread does all sessions' heavy work, so checks know of each other and no guard waits. */
export const onSecondThread =
  (file: string, cliDir: string): Connect =>
  (receive) => {
    secondThread ??= new Worker(workerEntry(cliDir)).on('error', giveUpProcess);
    const { port1, port2 } = new MessageChannel();
    secondThread.postMessage({ file, port: port2 }, [port2]);
    port1.on('message', receive);
    return {
      send: (message) => port1.postMessage(message),
      end: (isStuck) => (isStuck ? giveUpProcess() : port1.close()),
      patienceMs: SHARED_PATIENCE_MS,
    };
  };

/**
 * A spinning provider never notices that its parent was killed. So a shell waits beside it on a pipe
 * from the parent, and kills the process group when that pipe closes.
 */
export const TETHER = '(read -r _ <&4; kill -9 0) 2>&- 3<&- & exec "$@" 4<&-';

export const inChild =
  (file: string, cliDir: string, projectDir: string, env: NodeJS.ProcessEnv): Connect =>
  (receive, lost) => {
    const hasShell = process.platform !== 'win32';
    const node = [process.execPath, '--max-old-space-size=1024', workerEntry(cliDir), file];
    const [program = '', ...args] = hasShell ? ['/bin/sh', '-c', TETHER, 'sh', ...node] : node;
    const child = spawn(program, args, {
      cwd: existsSync(projectDir) ? projectDir : undefined,
      env,
      detached: hasShell,
      windowsHide: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc', hasShell ? 'pipe' : 'ignore'],
    });
    let stderr = '';
    const describeExit = (code: number | null, signal: string | null): string => {
      if (/heap out of memory|Allocation failed|invalid size error/i.test(stderr))
        return 'ran out of memory.';
      return signal ? `was killed by ${signal}.` : `ended its process with exit code ${code}.`;
    };
    child.on('message', receive);
    child.stderr?.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk.toString()).slice(-8000);
    });
    child.on('error', (error) => lost(`could not be started: ${error.message}.`));
    child.on('exit', (code, signal) => setImmediate(() => lost(describeExit(code, signal))));
    return {
      send: (message) => void child.send(message, () => {}),
      end() {
        // An exited child's id may be another process's by now. The tether ends what it has left.
        if (child.pid && child.exitCode === null && child.signalCode === null) endTree(child.pid);
        for (const stream of child.stdio) stream?.destroy();
      },
      patienceMs: CHILD_PATIENCE_MS,
    };
  };
