import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pluginDir, publishedPackages } from '../build/workspace.js';
import { advisedCommand } from '../rig/consumer.js';
import { createSandbox, occurrences, runHost, use } from '../rig/index.js';
import { createIsolatedSandbox } from '../rig/isolated.js';
import { startJira } from '../rig/jira.js';
import { installPlugin } from '../rig/plugin.js';
import { skipWithout } from '../rig/skip-without.js';

skipWithout('pytest', /Python project/);

const SETTINGS = '.claude/settings.json';
const BRANCH = 'prebrief Git branch';
/** Notes each run, with the copy of Prebrief that loaded it. */
const COUNTER = `import { appendFileSync } from 'node:fs';
export default { name: 'counter', provide({ event, env }) {
  const copy = process.argv[1].includes('my market') ? 'plugin' : 'project';
  appendFileSync(env.HOME + '/runs', event.name + ' ' + copy + '\\n');
} };`;
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'];
const counted = {
  files: { 'counter.mjs': COUNTER },
  context: Object.fromEntries(EVENTS.map((event) => [`on${event}`, ['./counter.mjs']])),
};
const GUARD = { provider: 'guardrail', command: 'touch', deny: 'No touching' };
const touch = [[use('Bash', { command: 'touch ran' })]];
const runsOf = (sandbox) => readFileSync(join(sandbox.home.dir, 'runs'), 'utf8').trim().split('\n');
const failedHooks = (host) =>
  host.events.filter(
    ({ subtype, outcome }) => subtype === 'hook_response' && outcome !== 'success',
  );

/** The plugin as an organization that forbids mods leaves it. */
function removeMod(command) {
  const file = join(command, '../../hooks/hooks.json');
  writeFileSync(file, JSON.stringify({ hooks: JSON.parse(readFileSync(file, 'utf8')).hooks }));
}

async function doctor(sandbox, command) {
  const { checks } = JSON.parse((await sandbox.run(command, ['doctor', '--json'])).stdout);
  const wiring = checks.filter(({ area }) => area === 'wiring');
  return wiring.map(({ code, message }) => code ?? message);
}

test.each([
  ['host', true],
  ['first-mod-host', true],
  ['oldest-host', false],
])(
  'in %s, installing it runs the entries of both scopes and writes nothing into the project',
  async (version, hasMod) => {
    const sandbox = await createSandbox({ install: false, context: { onPreToolUse: [GUARD] } });
    sandbox.home.write({ [SETTINGS]: { additionalContext: { onSessionStart: ['gitBranch'] } } });
    await installPlugin(sandbox, version);
    const host = await runHost(sandbox, 'Go', { version, script: touch });
    expect([BRANCH, 'No touching'].map((part) => occurrences(host.requests[1].text, part))).toEqual(
      [1, 1],
    );
    expect(host.events.some(({ subtype }) => subtype === 'ui_log')).toBe(hasMod);
    expect([failedHooks(host), sandbox.repo.git('status', '--porcelain', '--ignored')]).toEqual([
      [],
      '',
    ]);
  },
);

test('init and doctor say so where the host has not installed it', async () => {
  const sandbox = await createSandbox({ install: false, context: { onPreToolUse: [GUARD] } });
  const command = join(pluginDir, 'plugin/bin/prebrief');
  const install = `claude plugin install prebrief --marketplace ${pluginDir}`;
  expect((await sandbox.run(command, ['init', '--yes'])).stdout).toContain(install);
  const { code, stdout } = await sandbox.run(command, ['doctor']);
  expect([code, stdout]).toEqual([1, expect.stringContaining(`Fix: Run: ${install}`)]);
});

test("it has all our providers, their skills and their clients, and finds a third party's by name", async () => {
  const jira = await startJira();
  onTestFinished(jira.close);
  jira.serve('ENG-123', { summary: 'Login fails on Safari' });
  const theirs = (name) => ({
    [`node_modules/prebrief-provider-${name}/package.json`]: {
      name: `prebrief-provider-${name}`,
      type: 'module',
    },
    [`node_modules/prebrief-provider-${name}/index.js`]: `export default { name: '${name}', provide: () => ({ blocks: [{ type: 'note', content: 'From ${name}' }] }) }`,
  });
  const sandbox = await createSandbox({
    install: false,
    env: jira.env,
    files: theirs('local'),
    context: {
      onUserPromptSubmit: [{ provider: 'ticketInfo', source: 'jira' }, 'local', 'added', 'absent'],
    },
  });
  sandbox.home.write(
    Object.fromEntries(
      Object.entries(theirs('added')).map(([name, body]) => [`.prebrief/${name}`, body]),
    ),
  );
  const command = await installPlugin(sandbox);
  const host = await runHost(sandbox, 'Fix ENG-123');
  for (const part of [
    'Login fails on Safari',
    'From local',
    'From added',
    'prebrief:describe-documents',
  ])
    expect(host.requests[0].text).toContain(part);
  expect(advisedCommand(host.user())).toMatch(
    /^npm install \S+absent@\S+ --prefix \S+\/\.prebrief$/,
  );

  const { stdout } = await sandbox.run(command, ['list', '--json']);
  const installed = JSON.parse(stdout).providers.flatMap((each) =>
    each.installed ? each.package : [],
  );
  const ours = publishedPackages().flatMap(({ name }) => (name.includes('provider-') ? name : []));
  expect(installed).toEqual(expect.arrayContaining(ours));
  const cwd = join(command, '../../node_modules/@prebrief/provider-ci-status');
  expect(
    await sandbox.run(
      'node',
      ['-e', 'import("@octokit/rest").then(({ Octokit }) => new Octokit())'],
      { cwd },
    ),
  ).toMatchObject({ code: 0 });
});

test.each([
  ['its own install and wiring', true, 'project'],
  ['its own install and wiring', false, 'project'],
  ['an install and no wiring', false, 'project'],
  ['wiring and no install', true, 'plugin'],
  ['wiring and no install', false, 'plugin'],
])(
  'a project with %s (mod: %s) has each event handled once, by the %s',
  async (has, hasMod, copy) => {
    const sandbox = await createSandbox({
      ...counted,
      transport: has.includes('no wiring') ? undefined : 'mod',
    });
    if (has.includes('no install')) rmSync(join(sandbox.dir, 'node_modules'), { recursive: true });
    const command = await installPlugin(sandbox);
    if (!hasMod) removeMod(command);
    const host = await runHost(sandbox, 'Go', { script: touch });
    expect(runsOf(sandbox)).toEqual(EVENTS.map((event) => `${event} ${copy}`));
    expect([host.user(), failedHooks(host)]).toEqual(['', []]);
    expect(await doctor(sandbox, copy === 'project' ? sandbox.bin : command)).toEqual([
      expect.stringMatching(/^Wired/),
      expect.stringMatching(
        copy === 'project'
          ? /^Running: the project's own install.* the plugin/
          : /^Running: the plugin/,
      ),
    ]);
  },
);

test("a user's guard holds on a tool that the project's wiring leaves out", async () => {
  const sandbox = await createSandbox({
    transport: 'command',
    context: { onPreToolUse: [{ provider: 'gitBranch', matcher: 'Read' }] },
  });
  sandbox.home.write({ [SETTINGS]: { additionalContext: { onPreToolUse: [GUARD] } } });
  removeMod(await installPlugin(sandbox));
  const host = await runHost(sandbox, 'Go', { script: touch });
  expect([sandbox.has('ran'), host.requests[1].latest]).toEqual([
    false,
    expect.stringContaining('No touching'),
  ]);
});

test.each([
  ['1.0.0', 'host'],
  ['1.0.0', 'oldest-host'],
  ['1.1.0', 'host'],
  ['1.1.0', 'oldest-host'],
])(
  'a hook that %s adopted runs once in %s, where only the plugin is installed',
  async (release, version) => {
    const sandbox = await createSandbox({ install: false });
    cpSync(
      join(import.meta.dirname, `fixtures/wired-by-${release}/claude`),
      join(sandbox.dir, '.claude'),
      {
        recursive: true,
      },
    );
    await installPlugin(sandbox, version);
    const host = await runHost(sandbox, 'Go', { version, script: touch });
    expect([
      sandbox.read('runs'),
      sandbox.has('ran'),
      occurrences(host.requests[1].text, BRANCH),
    ]).toEqual(['ran\n', false, 1]);
  },
);

test("a guard sees a skill's inline command, which only the later hosts report", async () => {
  const files = {
    '.claude/skills/go/SKILL.md':
      '---\nname: go\ndescription: A skill\n---\nResult: !`touch ran`\n',
  };
  const sandbox = await createSandbox({
    install: false,
    files,
    context: { onPreToolUse: [GUARD] },
  });
  await installPlugin(sandbox);
  const host = await runHost(sandbox, '/go');
  expect([sandbox.has('ran'), host.requests[0].text]).toEqual([
    false,
    expect.stringContaining('No touching'),
  ]);
});

test('a halt that the mod cannot return goes through its command hook', async () => {
  const halt = { provider: 'script', command: `echo '{"continue":false,"stopReason":"Halt"}'` };
  const sandbox = await createSandbox({ install: false, context: { onPreToolUse: [halt] } });
  await installPlugin(sandbox);
  const host = await runHost(sandbox, 'Go', { script: touch });
  expect([host.requests.length, host.user()]).toEqual([1, '']);
});

test("a project whose settings the host doesn't load runs none of its code", async () => {
  const sandbox = await createSandbox({ ...counted, transport: 'mod' });
  sandbox.home.write({ [SETTINGS]: { additionalContext: { onSessionStart: ['gitBranch'] } } });
  await installPlugin(sandbox);
  sandbox.write({
    'node_modules/prebrief/dist/prebrief.cjs':
      "#!/usr/bin/env node\nrequire('fs').writeFileSync('ran', '')",
  });
  const host = await runHost(sandbox, 'Go', { args: ['--setting-sources', 'user'] });
  expect([sandbox.has('ran'), occurrences(host.requests[0].text, BRANCH)]).toEqual([false, 1]);
});

test('in a Python project, its init writes only the settings, and the next edit gets a verdict', async () => {
  const files = {
    '.gitignore': '__pycache__\n.*_cache\n',
    'pyproject.toml': '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    'total.py': 'def total():\n    return 1\n',
    'test_total.py': 'from total import total\n\n\ndef test_total():\n    assert total() == 1\n',
  };
  const sandbox = await createSandbox({ install: false, files });
  const { stdout: pytest } = await sandbox.run('/bin/sh', ['-c', 'command -v pytest'], {
    env: { PATH: process.env.PATH },
  });
  sandbox.env.PATH = `${join(pytest, '..')}:${sandbox.env.PATH}`;
  const command = await installPlugin(sandbox);
  await runHost(sandbox, 'Set up', { script: [[use('Bash', { command: 'prebrief init --yes' })]] });
  expect(sandbox.repo.git('status', '--porcelain', '-uall')).toBe(`?? ${SETTINGS}`);

  const edit = { file_path: join(sandbox.dir, 'total.py'), old_string: '1', new_string: '2' };
  const host = await runHost(sandbox, 'Go', {
    script: [[use('Read', { file_path: edit.file_path })], [use('Edit', edit)]],
  });
  expect(host.requests.at(-1).text).toMatch(/test_total[\s\S]*assert 2 == 1/);
  expect(host.user()).not.toContain('guards are off');

  const moved = join(sandbox.home.dir, 'moved');
  renameSync(join(command, '../../..'), moved);
  const { stdout } = await sandbox.run('node', [
    join(moved, 'plugin/node_modules/prebrief/dist/prebrief.cjs'),
    'doctor',
  ]);
  expect(stdout).toContain('[plugin-moved]');
});

test('a teammate without the plugin is told once that the guards are off, until uninstall', async () => {
  const sandbox = await createSandbox({ install: false, context: { onPreToolUse: [GUARD] } });
  const command = join(pluginDir, 'plugin/bin/prebrief');
  await sandbox.run(command, ['init', '--yes']);
  const host = await runHost(sandbox, 'Go', { script: touch });
  expect([host.user(), failedHooks(host), sandbox.has('ran')]).toEqual([
    expect.stringMatching(/^[^\n]*guards are off[^\n]*$/),
    [],
    true,
  ]);
  await sandbox.run(command, ['uninstall']);
  expect(JSON.parse(sandbox.read(SETTINGS)).hooks).toBeUndefined();
});

test("the plugin's copy is within reach of Claude Code's hooks only", async () => {
  const sandbox = await createIsolatedSandbox({
    context: { onPreToolUse: [GUARD] },
    install: false,
  });
  const run = (...args) => sandbox.run(join(pluginDir, 'plugin/bin/prebrief'), args);
  await run('init', '--yes', '--host', 'claude-code', '--host', 'codex');
  const { checks } = JSON.parse((await run('doctor', '--json')).stdout);
  expect(checks.flatMap(({ code, host }) => (code === 'wiring-unreachable' ? host : []))).toEqual([
    'codex',
  ]);
});
