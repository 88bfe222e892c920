import type { Provider, ToolCall, Verdict } from '@prebrief/core';
import { events, startSession } from '@prebrief/testing';

/** Above the provider's own limits, so that it ends only a turn that the product would never end. */
const TURN_LIMIT_MS = 300_000;

const BUILT = new URL('../../../packages/provider-test-runner/dist/index.js', import.meta.url);

/** A tool call, and what the host does between its two hooks. */
export interface Step {
  call: ToolCall;
  run(): void;
}

/** How a turn ended. */
export interface Ending {
  verdicts: readonly Verdict[];
  held: boolean;
  /** Everything that the model, the user and the log were told. */
  said: string;
}

export interface AgentSession {
  /** A prompt, the steps as one batch, and the stop. */
  turn(steps: readonly [Step, ...Step[]]): Promise<Ending>;
  close(): Promise<void>;
}

/** The built `testRunner` in Prebrief's real pipeline, with its default options but for an edit waiting for its whole result. */
export async function openSession(cwd: string, env: Record<string, string | undefined>): Promise<AgentSession> {
  const { default: provider }: { default: Provider } = await import(BUILT.href);
  const session = startSession(provider, { cwd, env, on: ['PostToolUse'], options: { waitMs: TURN_LIMIT_MS } });
  await session.send(events.sessionStart());

  async function play([first, ...more]: readonly [Step, ...Step[]]): Promise<Ending> {
    const results = [await session.send(events.prompt('Make the change.'))];
    for (const { call, run } of [first, ...more]) {
      results.push(await session.send(events.beforeTool(call)));
      run();
    }
    results.push(await session.send(events.afterTools(first.call, ...more.map(({ call }) => call))));
    const stop = await session.send(events.stop());
    const said = [...results, stop].flatMap(({ model, user, notes }) => [model, user, ...notes]).filter(Boolean);
    // At a stop, anything said to the model sends it back to work.
    return { verdicts: stop.verdicts, held: stop.decision === 'deny' || stop.model !== '', said: said.join('\n') };
  }

  return {
    turn(steps) {
      let timer: NodeJS.Timeout | undefined;
      const limit = new Promise<Ending>((resolve) => {
        timer = setTimeout(resolve, TURN_LIMIT_MS, { verdicts: [], held: false, said: 'The turn never ended.' });
      });
      return Promise.race([play(steps), limit]).finally(() => clearTimeout(timer));
    },
    close: session.close,
  };
}
