import type { Provider, ProviderEvent, UserInteraction } from '@prebrief/core';
import { EVENT_NAMES, eventKey, inThisProcess, mergeSettings, SETTINGS_KEY, Session } from '@prebrief/runtime';
import type { SendOptions, TestResult, TestSetup } from './types.js';

export interface TestSession {
  send(event: ProviderEvent, options?: SendOptions): Promise<TestResult>;
  /** Releases what the provider kept. */
  close(): Promise<void>;
}

/** A session with one provider, run in this process through Prebrief's real pipeline. */
export function startSession(provider: Provider, setup: TestSetup = {}): TestSession {
  const { cwd = process.cwd(), scope = 'project', on = provider.events ?? EVENT_NAMES } = setup;
  const userEnv = setup.env ?? { PATH: process.env.PATH, HOME: process.env.HOME };
  const env = { ...userEnv, ...setup.projectEnv };
  const entries = on.map((event) => [eventKey(event), [{ provider: provider.name, ...setup.options }]]);
  const value = { [SETTINGS_KEY]: { ...Object.fromEntries(entries), budget: setup.budget } };
  const settings = mergeSettings([{ scope, file: 'settings.json', value }]);
  const loaded = inThisProcess(provider);
  const session = new Session({
    projectDir: cwd,
    agentName: 'Claude',
    settings: {
      read: () => settings,
      userEnv: () =>
        Object.fromEntries(Object.entries(userEnv).filter(([name]) => !(name in (setup.projectEnv ?? {})))),
    },
    providers: { open: async () => loaded, takeStrays: () => [], close: loaded.release },
  });

  async function send(event: ProviderEvent, options: SendOptions = {}): Promise<TestResult> {
    const images: TestResult['images'] = [];
    let question: UserInteraction | undefined;
    const {
      runs,
      omissions: _,
      deferred: _d,
      ...briefing
    } = await session.handle({
      event,
      env,
      cwd: options.cwd ?? cwd,
      placeImage: (image) => ({ text: `[Image ${images.push(image)}]` }),
      async ask(asked) {
        question = asked;
        return asked.choices.find(({ label }) => label === options.answer) ?? 'dismissed';
      },
    });
    const outcome = (runs.find((run) => run.outcome !== 'empty') ?? runs[0])?.outcome ?? 'skipped';
    const notes = runs.flatMap((run) => run.notes);
    return {
      ...briefing,
      problems: briefing.problems.map(({ line, ...problem }) => ({ ...problem, message: line })),
      outcome: outcome === 'paused' ? 'skipped' : outcome,
      question,
      images,
      notes,
      state: session.state,
    };
  }
  return { send, close: () => session.close() };
}

/** One event in a session of its own. */
export async function runProvider(
  provider: Provider,
  event: ProviderEvent,
  setup: TestSetup & Pick<SendOptions, 'answer'> = {},
): Promise<TestResult> {
  const session = startSession(provider, setup);
  try {
    return await session.send(event, { answer: setup.answer });
  } finally {
    await session.close();
  }
}
