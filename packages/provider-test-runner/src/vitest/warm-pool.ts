import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { endTree } from '@prebrief/kit/process';
import { execa } from 'execa';
import { WARM_VITEST } from '../entries.js';
import type { Job } from '../runners/runner.js';
import { type Reply, reply } from './messages.js';

const MOST_PROCESSES = 4;
const IDLE_MS = 15 * 60_000;
const CLOSING_MS = 1500;

export interface Launch {
  cwd: string;
  env: Job['env'];
  /** The path of Vitest's Node API, then the project's flags. */
  args: readonly string[];
}

type Answer = Reply | { kind: 'timed-out' };

function startProcess({ cwd, env, args }: Launch) {
  const id = randomUUID();
  const child = execa('node', [WARM_VITEST, ...args], {
    cwd,
    env: { ...env, PREBRIEF_RUN: id },
    extendEnv: false,
    stdio: 'ignore',
    ipc: true,
    serialization: 'json',
    buffer: false,
    reject: false,
    cleanup: false,
  });
  const kill = (): void => {
    if (child.pid) endTree(child.pid, `PREBRIEF_RUN=${id}`);
  };
  const exchange = async (changed: Job['selection']): Promise<Reply> => {
    const [message] = await Promise.all([
      child.getOneMessage({ filter: (each) => reply.safeParse(each).success }),
      child.sendMessage({ changed }),
    ]);
    return reply.parse(message);
  };
  return {
    isRunning: (): boolean => child.connected,
    async ask({ selection, deadline, signal }: Job): Promise<Answer> {
      const limit = AbortSignal.timeout(Math.max(0, deadline - Date.now()));
      for (const each of [limit, signal]) each.addEventListener('abort', kill);
      if (signal.aborted) kill();
      try {
        return await exchange(selection);
      } catch {
        return limit.aborted || signal.aborted ? { kind: 'timed-out' } : { kind: 'broken', reason: 'it exited' };
      } finally {
        for (const each of [limit, signal]) each.removeEventListener('abort', kill);
      }
    },
    /** Vitest gets a moment to run teardowns and remove its temporary files. */
    async close(): Promise<void> {
      if (child.connected) child.disconnect();
      await Promise.race([child, sleep(CLOSING_MS, undefined, { ref: false })]);
      kill();
    },
  };
}

/** The Vitest processes of one session. Runs must not overlap. */
export class WarmPool {
  /** Folders in which only the command line gave a report. */
  readonly coldOnly = new Set<string>();
  private readonly idle = new Map<string, { warm: ReturnType<typeof startProcess>; timer: NodeJS.Timeout }>();

  async run(launch: Launch, job: Job): Promise<Answer> {
    const key = JSON.stringify(launch);
    const kept = this.take(key);
    const warm = kept?.isRunning() ? kept : startProcess(launch);
    const answer = await warm.ask(job);
    if (answer.kind === 'report' && answer.reusable) {
      this.idle.set(key, { warm, timer: setTimeout(() => this.take(key)?.close(), IDLE_MS).unref() });
      const [oldest = ''] = this.idle.keys();
      if (this.idle.size > MOST_PROCESSES) await this.take(oldest)?.close();
      return answer;
    }
    await warm.close();
    return warm === kept && (answer.kind === 'stale' || answer.kind === 'broken') ? this.run(launch, job) : answer;
  }

  async close(): Promise<void> {
    await Promise.all([...this.idle.keys()].map((key) => this.take(key)?.close()));
  }

  private take(key: string): ReturnType<typeof startProcess> | undefined {
    const entry = this.idle.get(key);
    this.idle.delete(key);
    clearTimeout(entry?.timer);
    return entry?.warm;
  }
}
