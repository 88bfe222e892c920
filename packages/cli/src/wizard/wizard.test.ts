import { spawn } from '@lydell/node-pty';
import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';
import { NO_PRESET } from '../../../../tools/rig/sandbox.js';
import { KEYS } from '../../../../tools/rig/terminal.js';
import { openWizard } from '../../../../tools/rig/wizard.js';

const declared = (sandbox, name = 'settings.json') =>
  JSON.parse(sandbox.read(`.claude/${name}`)).additionalContext;

test('asks for options from the schema, refuses a wrong one and a token, and says where tokens go', async () => {
  const secret = 'a-made-up-value-for-this-test';
  const sandbox = await createIsolatedSandbox({ env: { DEPLOY_TOKEN: secret } });
  const wizard = openWizard(sandbox, 0);
  await wizard.pick('What would', 'Add');
  await wizard.pick('Which provider', 'ticketInfo');
  await wizard.pick('When should', 'UserPromptSubmit');
  await wizard.pick('Options of', 'comments = 3');
  await wizard.type('comments:', '500');
  expect(await wizard.pick('Options of', 'comments = 500')).toContain('comments is wrong');
  await wizard.type('comments:', '\x7f\x7f');
  await wizard.pick('Options of', 'projects');
  await wizard.type('projects:', secret);
  await wizard.until(/looks like a token/);
  await wizard.type('projects:', 'ENG, OPS');
  await wizard.pick('Options of', 'Continue');
  await wizard.pick('Who is it for', 'Only me, in this project');
  expect(await wizard.pick('Save', 'Save')).toMatch(
    /Tokens go in the environment[\s\S]*JIRA_API_TOKEN/,
  );
  await wizard.pick('What would', 'Done');
  const entry = { provider: 'ticketInfo', comments: 5, projects: ['ENG', 'OPS'] };
  expect(declared(sandbox, 'settings.local.json')).toEqual({
    onSessionStart: [entry],
    onUserPromptSubmit: [entry],
  });
});

test('builds a list of objects, and previews it with a typed prompt', async () => {
  const sandbox = await createIsolatedSandbox();
  const wizard = openWizard(sandbox, 0);
  await wizard.pick('What would', 'Add');
  await wizard.pick('Which provider', 'guardrail');
  await wizard.pick('When should', 'UserPromptSubmit');
  await wizard.pick('Options of', 'pattern');
  await wizard.type('pattern:', 'legacy');
  await wizard.pick('Options of', 'prompt');
  await wizard.type('prompt:', 'That is deprecated.');
  await wizard.pick('Options of', 'choices');
  await wizard.type('label:', 'Stop');
  await wizard.pick('action:', 'ABORT');
  await wizard.pick('choices, number 1', 'Continue');
  await wizard.pick('One more', 'That is all');
  await wizard.pick('Options of', 'Continue');
  await wizard.pick('Who is it for', 'Everyone');
  await wizard.type('For a preview', 'use the legacy login');
  expect(await wizard.pick('Save', 'Save')).toMatch(/The user is asked\n.*That is deprecated/);
  await wizard.pick('What would', 'Done');
  expect(declared(sandbox).onPreToolUse[0].choices).toEqual([{ label: 'Stop', action: 'ABORT' }]);
});

test('changes options; Escape goes back and Ctrl-C leaves, and neither writes', async () => {
  const sandbox = await createIsolatedSandbox({
    transport: 'mod',
    context: { onSessionStart: ['gitUncommittedChanges'] },
  });
  const wizard = openWizard(sandbox, 0);
  const alter = async (label) => {
    await wizard.pick('What would', 'Turn on or off');
    await wizard.pick('Which one', 'gitUncommittedChanges');
    await wizard.pick('gitUncommittedChanges', label);
  };
  await alter('Change');
  await wizard.pick('Options of', 'diff');
  await wizard.pick('diff:', 'true');
  await wizard.pick('Options of', 'Continue');
  await wizard.pick('Save', 'Save');
  for (const key of [KEYS.escape, KEYS.ctrlC]) {
    await alter('Remove');
    await wizard.asks('Save');
    await wizard.press(key);
  }
  await wizard.exited;
  expect(declared(sandbox)).toEqual({
    ...NO_PRESET,
    onSessionStart: [{ provider: 'gitUncommittedChanges', diff: true }],
  });
});

test.each([[[]], [['doctor']]])(
  'prebrief %j has colour in a terminal, unless NO_COLOR is set',
  async (args) => {
    const sandbox = await createIsolatedSandbox();
    const isColoured = (env) =>
      new Promise((resolve) => {
        let output = '';
        const child = spawn(sandbox.bin, args, {
          cwd: sandbox.dir,
          env: { ...sandbox.env, ...env },
        });
        child.onData((data) => {
          if (!output.includes('Done') && (output + data).includes('Done')) child.write(KEYS.ctrlC);
          output += data;
        });
        child.onExit(() => resolve(output.split('\x1b').some((part) => /^\[3\dm/.test(part))));
      });
    expect([await isColoured({}), await isColoured({ NO_COLOR: '1' })]).toEqual([true, false]);
  },
);
