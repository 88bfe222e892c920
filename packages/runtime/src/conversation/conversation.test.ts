import { join } from 'node:path';
import { createFolder, events, tools } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { inThisProcess } from '../isolation/in-process.js';
import { NO_FORMAT } from '../pipeline/types.js';
import { Conversation } from './conversation.js';

/** A conversation with a host that can do little, and whose payloads are events as they are. */
function conversationOf(provider, more = {}) {
  const lists = ['onUserPromptSubmit', 'onPreToolUse', 'onPostToolUse'].map((key) => [key, ['p']]);
  const folder = createFolder({
    'settings.json': { additionalContext: { ...Object.fromEntries(lists), ...more } },
  });
  onTestFinished(folder.remove);
  const host = {
    title: 'Acme CLI',
    agentName: 'Acme',
    filesFolder: '.acme/files',
    settings: (dir) => [
      { scope: 'project', path: join(dir, 'settings.json'), label: 'settings.json' },
    ],
    instructions: () => [],
    outputFormat: NO_FORMAT,
    hookEnv: (env) => env,
    capabilities: () => ({
      contextSize: 1000,
      sizeOf: (text) => Buffer.byteLength(text),
      ask: false,
      batches: false,
    }),
    decode: (event, _, cwd) => ({ event, cwd }),
    encode: (_, briefing) => briefing,
    lint: () => [],
    missingWiring: () => [],
  };
  const loaded = inThisProcess({ name: 'p', description: '', ...provider });
  const providers = { open: async () => loaded, takeStrays: () => [], close: loaded.release };
  const conversation = new Conversation({
    host,
    projectDir: folder.dir,
    sessionId: 's',
    env: {},
    providers,
    cli: '',
  });
  const send = async (event) =>
    (await conversation.handle(event, { transport: 'command', env: {} })).output;
  return Object.assign(send, { conversation });
}

const block = (content) => ({ type: 't', label: 'l', content, summary: 'news', display: 'both' });

test("where the host can't ask, the call is denied with the reason", async () => {
  const send = conversationOf({ provide: () => ({ decision: 'ask', reason: 'Risky.' }) });
  expect(await send(events.beforeTool(tools.bash('ls')))).toMatchObject({
    decision: 'deny',
    reason: "Risky.\nThis needs the user's approval, which Acme CLI can't ask for.",
  });
});

test('a missing shared file is told once, though its stand-in stops every call', async () => {
  const send = conversationOf({ provide() {} }, { extends: './gone.json' });
  const timesIn = (text) => text.match(/which was not found/g)?.length;
  const prompt = await send(events.prompt('Hi'));
  const call = await send(events.beforeTool(tools.bash('ls')));
  expect([timesIn(prompt.user), timesIn(prompt.model)]).toEqual([1, 1]);
  expect(call).toMatchObject({ decision: 'deny', user: '', model: '' });
  expect(timesIn(call.reason)).toBe(1);

  const { entries, problems } = await send.conversation.overview({});
  expect(entries.map(({ name }) => name)).toEqual(['unknown guards', 'p']);
  expect([...problems, ...entries.flatMap((entry) => entry.problems)]).toHaveLength(1);
});

test('where the host has no batches, each call is one', async () => {
  const send = conversationOf({ batch: true, provide: () => [block('x')] });
  expect((await send(events.afterTools(tools.bash('ls')))).user).toBe('Briefing Acme: news.');
});

test('context fits as the host counts it', async () => {
  const { model } = await conversationOf({ provide: () => [block('認'.repeat(800))] })(
    events.prompt('Hi'),
  );
  expect(model).toContain('認'.repeat(100));
  expect(Buffer.byteLength(model)).toBeLessThanOrEqual(1000);
});

test('without dialogs, a question holds the prompt until a number answers it', async () => {
  const userInteraction = { prompt: 'Sure?', choices: [{ label: 'Yes', action: 'CONTINUE' }] };
  const send = conversationOf({ provide: () => ({ userInteraction }) });
  expect(await send(events.prompt('Deploy'))).toMatchObject({
    decision: 'deny',
    reason: expect.stringMatching(/1. Yes/),
  });
  expect(await send(events.prompt('1'))).toMatchObject({
    decision: 'continue',
    model: expect.stringMatching(/Deploy/),
  });
});
