import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';
import { NO_PRESET } from '../../../../tools/rig/sandbox.js';

const settingsOf = (sandbox, name = 'settings.json') => JSON.parse(sandbox.read(`.claude/${name}`));
const run = (sandbox, line, options = {}) => sandbox.prebrief(line.split(' '), options);
const json = async (sandbox, line) => JSON.parse((await run(sandbox, `${line} --json`)).stdout);

const ON_CALL = {
  'node_modules/@acme/prebrief-provider-on-call/package.json': {
    name: '@acme/prebrief-provider-on-call',
    type: 'module',
  },
  'node_modules/@acme/prebrief-provider-on-call/index.js':
    "export default { name: 'onCall', description: 'Who is on call.', events: ['UserPromptSubmit'], provide() {} };",
};

describe('add', () => {
  test('updates a provider that needs no options, and adds to one that does', async () => {
    const sandbox = await createIsolatedSandbox({
      transport: 'command',
      context: {
        onSessionStart: [
          { provider: 'gitBranch', priority: 'high' },
          { provider: 'file', text: '1' },
        ],
      },
    });
    await run(sandbox, 'add gitBranch --set commits=2 priority=');
    for (const text of ['two', '1']) await run(sandbox, `add file --set text=${text}`);
    expect(settingsOf(sandbox).additionalContext).toEqual({
      ...NO_PRESET,
      onSessionStart: [
        { provider: 'gitBranch', commits: 2 },
        { provider: 'file', text: '1' },
        { provider: 'file', text: 'two' },
      ],
    });
    expect(sandbox.has('.claude/skills/prebrief')).toBe(false);
  });

  test('and remove leave a hand-formatted file as it was, wiring included', async () => {
    const text =
      '{\r\n\t"env": {"A": "\\u00e9"},\r\n\t"additionalContext": { "onSessionStart": ["gitBranch"] }\r\n}';
    const sandbox = await createIsolatedSandbox({
      transport: 'mod',
      files: { '.claude/settings.json': text },
    });
    const before = sandbox.read('.claude/settings.json');
    await run(sandbox, 'add testRunner');
    expect(Object.keys(settingsOf(sandbox).hooks)).toEqual(
      expect.arrayContaining(['PostToolBatch', 'Stop']),
    );
    expect(await json(sandbox, 'remove testRunner')).toMatchObject({
      removed: [{ provider: 'testRunner', event: 'PostToolUse' }],
    });
    expect(sandbox.read('.claude/settings.json')).toBe(before);
  });

  test('takes a path from the current folder, and makes a list of values with commas', async () => {
    const sandbox = await createIsolatedSandbox({
      files: { 'tools/mine.mjs': "export default { name: 'mine', provide() {} };" },
    });
    const line = 'add ./mine.mjs contextDirIndex --on SessionStart --set dir=docs,.cursor/rules';
    await run(sandbox, line, { cwd: join(sandbox.dir, 'tools') });
    expect(settingsOf(sandbox).additionalContext.onSessionStart).toEqual([
      { provider: './tools/mine.mjs', dir: 'docs,.cursor/rules' },
      { provider: 'contextDirIndex', dir: ['docs', '.cursor/rules'] },
    ]);
  });

  test('refuses what is wrong, or secret, and writes nothing', async () => {
    const secret = 'a-made-up-value-for-this-test';
    const sandbox = await createIsolatedSandbox({ env: { JIRA_API_TOKEN: secret } });
    for (const [line, message] of [
      ['add gitBranch --set comits=2', 'Did you mean "commits"?'],
      ['add gitBranch --set commits', 'key=value'],
      ['add gitBranch --on SessionEnd', 'Choose from: SessionStart'],
      ['add gitBranch --scope team', 'user, project, local'],
      ['add gitBrnch --yes', 'Did you mean "gitBranch"?'],
      ['add file', 'Give either "path" or "text"'],
      ['add ./absent.mjs', "doesn't exist"],
      [`add file --set text=${secret}`, 'Tokens go in the environment'],
      ['remove gitBranch', 'No entry of gitBranch matches'],
    ]) {
      const { code, stdout, stderr } = await run(sandbox, line);
      expect({ line, code, stderr }).toEqual({
        line,
        code: 1,
        stderr: expect.stringContaining(message),
      });
      expect(stdout + stderr).not.toContain(secret);
    }
    expect(await json(sandbox, 'add gitBranch --dry-run')).toMatchObject({
      added: [{}, {}],
      written: false,
    });
    expect(sandbox.has('.claude')).toBe(false);
  });
});

test('remove puts an adopted hook back, and takes different entries only when told to', async () => {
  const hooks = ['./a.sh', './b.sh'].map((command) => ({ type: 'command', command }));
  const sandbox = await createIsolatedSandbox({
    transport: 'mod',
    settings: { hooks: { PreToolUse: [{ matcher: 'Bash', hooks }] } },
  });
  const before = sandbox.read('.claude/settings.json');
  await run(sandbox, 'adopt --yes');
  expect(await run(sandbox, 'remove script')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--where'),
  });
  expect((await run(sandbox, 'remove script --where command=./b.sh')).stdout).toContain(
    'its plain hook takes over',
  );
  const commands = settingsOf(sandbox).hooks.PreToolUse[0].hooks.map(({ command }) => command);
  expect(commands).toEqual([expect.stringMatching(/exit 0\n\.\/a\.sh$/), './b.sh']);
  await run(sandbox, 'adopt --yes');
  await run(sandbox, 'remove script --yes');
  expect(sandbox.read('.claude/settings.json')).toBe(before);
});

test("list shows what is declared, installed and suggested, and add follows a third party's package", async () => {
  const context = {
    onSessionStart: ['gitBranch', 'absent', { provider: 'file', text: 'x', enabled: false }],
  };
  const prebrief = {
    summary: 'Who has the pager.',
    events: ['UserPromptSubmit', 'Stop'],
    suggest: { 'a rota': { files: ['rota.*'] } },
    credentials: ['Rota: export ROTA_TOKEN.'],
  };
  const files = {
    ...ON_CALL,
    'node_modules/prebrief-provider-pager/package.json': { type: 'module', prebrief },
    'node_modules/prebrief-provider-pager/index.js':
      "export default { name: 'pager', provide() {} };",
    'go.mod': 'module shop',
    'rota.yml': '',
  };
  const sandbox = await createIsolatedSandbox({ context, files });
  const { entries, providers, problems } = await json(sandbox, 'list');
  expect(entries.map(({ status }) => status)).toEqual(['on', 'not-installed', 'off']);
  expect(problems).toEqual([
    expect.stringContaining('absent is not installed'),
    expect.stringContaining('not wired'),
  ]);
  expect(providers.filter(({ suggested }) => suggested).map(({ name }) => name)).toEqual([
    'gitUncommittedChanges',
    'testRunner',
    'diagnostics',
    'lostWork',
    'pager',
  ]);
  expect(providers).toContainEqual(
    expect.objectContaining({
      name: '@acme/onCall',
      description: 'Who is on call.',
      installed: true,
    }),
  );
  // Without a terminal, bare `prebrief` is `list`.
  const bare = await sandbox.prebrief([]);
  expect(bare.code).toBe(0);
  expect(bare.stdout).toMatch(
    /gitBranch +on +project +SessionStart[\s\S]*found Go modules[\s\S]*npx prebrief add <provider>/,
  );
  expect(bare.stdout).toMatch(/pager +Who has the pager \(found a rota\)/);

  const { added, notes } = await json(sandbox, 'add pager');
  expect(added.map(({ event }) => event)).toEqual(prebrief.events);
  expect(notes.at(-1)).toBe('  Rota: export ROTA_TOKEN.');
});

test('schema accepts good settings and refuses bad ones, for third-party providers too', async () => {
  const sandbox = await createIsolatedSandbox({ files: ON_CALL });
  const validate = new Ajv({ strictTypes: false }).compile(
    JSON.parse((await run(sandbox, 'schema')).stdout),
  );
  const accepts = (additionalContext) => validate({ model: 'any', additionalContext });
  const good = [
    {
      budget: 5000,
      onSessionStart: ['gitBranch', './mine.mjs', { provider: 'elsewhere', any: 1 }],
    },
    {
      onUserPromptSubmit: [
        '@acme/onCall',
        { provider: 'ticketInfo', source: 'jira', priority: 'high' },
      ],
    },
    {
      onStop: [
        { provider: 'script', command: 'x', $adopted: true },
        { provider: 'script', enabled: false },
        { id: 'a' },
      ],
    },
  ];
  const bad = [
    { onSesionStart: [] },
    { budget: -1 },
    { onSessionStart: [{ provider: 'gitBranch', comits: 1 }] },
    { onSessionStart: [{ provider: '@prebrief/provider-git-branch', commits: 'x' }] },
    { onSessionStart: [{ provider: 'gitBranch', priority: 'urgent' }] },
    { onSessionStart: ['@acme/onCall'] },
    { onStop: [{ provider: 'script' }] },
  ];
  expect(good.filter((each) => !accepts(each))).toEqual([]);
  expect(bad.filter(accepts)).toEqual([]);
});
