import { join } from 'node:path';
import { createFolder, events, tools } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { inThisProcess } from '../isolation/in-process.js';
import { NO_FORMAT } from '../pipeline/types.js';
import { Conversation } from './conversation.js';

/** A conversation in which `asker` has heard one event, and has kept its `permit` for later. */
async function started(guard, hostPermit = async () => ({ wrapper: ['jail'] })) {
  const additionalContext = { onSessionStart: ['asker'], onPreToolUse: ['guard', 'asker'] };
  const folder = createFolder({ 'settings.json': { additionalContext } });
  onTestFinished(folder.remove);
  const host = {
    filesFolder: '.acme/files',
    settings: (dir) => [
      { scope: 'project', path: join(dir, 'settings.json'), label: 'settings.json' },
    ],
    processOf: () => ({}),
    instructions: () => [],
    outputFormat: { ...NO_FORMAT, lift: (result) => ({ ...result, ...result.hostOutput }) },
    hookEnv: (env) => env,
    capabilities: () => ({ contextSize: 1000 }),
    sample: (_, { command }) => [events.beforeTool(tools.bash(command))],
    decode: (event, _, cwd) => ({ event, cwd }),
    encode: (_, briefing) => briefing,
    permit: hostPermit,
    lint: () => [],
    missingWiring: () => [],
  };
  const heard = [];
  const asker = { provide: (context) => void heard.push(context) };
  const loaded = {
    asker: inThisProcess({ name: 'asker', ...asker }),
    guard: inThisProcess({ name: 'guard', ...guard }),
  };
  const providers = { open: async ({ provider }) => loaded[provider], takeStrays: () => [] };
  const conversation = new Conversation({
    host,
    projectDir: folder.dir,
    sessionId: 's',
    env: {},
    providers,
    cli: '',
  });
  await conversation.handle(events.sessionStart(), { transport: 'command', env: {} });
  return {
    permit: (command) => heard[0].permit(command, folder.dir),
    heard,
    session: conversation.session,
  };
}

const question = {
  prompt: 'Sure?',
  choices: [{ label: 'Yes', action: 'CONTINUE', default: true }],
};

test.each([
  { decision: 'deny' },
  { decision: 'ask' },
  { userInteraction: question },
  { hostOutput: { decision: 'deny' } },
])("a guard's %j refuses that command, and the host answers for others", async (result) => {
  const { permit } = await started({
    provide: ({ event }) => (event.tool.command === 'npm test' ? result : {}),
  });
  expect((await permit('npm test')).refusal).toEqual({
    message: 'your guard entry stops "npm test"',
    fix: expect.stringMatching(/onPreToolUse\[0\] in settings\.json/),
  });
  expect(await permit('make')).toEqual({ wrapper: ['jail'] });
});

test('the made-up call changes no state, and the asker does not hear it', async () => {
  const { permit, heard, session } = await started({
    async provide({ state, permit }) {
      await permit('ls', '.');
      return { stateUpdate: { seen: await state.increment('calls') } };
    },
  });
  expect(await permit('npm test')).toEqual({ wrapper: ['jail'] });
  expect(session.state).toEqual({});
  expect(heard).toHaveLength(1);
});

test.each([{ sideEffects: true }, { tracksEdits: true }, { guards: false }])(
  'an entry with %j is not run',
  async (traits) => {
    const { permit } = await started({ ...traits, provide: () => ({ decision: 'deny' }) });
    expect(await permit('npm test')).toEqual({ wrapper: ['jail'] });
  },
);

test("where the host's rules can't be read, the command is refused", async () => {
  const { permit } = await started({ provide() {} }, () => Promise.reject(new Error('no rules')));
  expect((await permit('npm test')).refusal.message).toContain('(no rules)');
});
