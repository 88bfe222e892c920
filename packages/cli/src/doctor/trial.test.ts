import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';
import { NO_PRESET } from '../../../../tools/rig/sandbox.js';

const WORKSPACE = {
  'package.json': { private: true, workspaces: ['packages/*'] },
  'packages/sum/package.json': { name: 'sum', type: 'module', scripts: { test: 'node --test' } },
  'packages/sum/sum.js': 'export const sum = (a, b) => a + b;\n',
  'packages/sum/sum.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { sum } from './sum.js';
test('adds', () => assert.equal(sum(1, 2), 3));
`,
};

const run = (sandbox, line, options) => sandbox.prebrief(line.split(' '), options);
const declared = (sandbox) => JSON.parse(sandbox.read('.claude/settings.json')).additionalContext;
const trialOf = async (sandbox) =>
  JSON.parse((await run(sandbox, 'doctor --json')).stdout).checks.filter(
    ({ area }) => area === 'trial',
  );

test('where entries are declared, init only names what else suits, and add takes and tries them all', async () => {
  const context = { onSessionStart: ['gitBranch'], ...NO_PRESET };
  const files = {
    'package.json': { scripts: { test: 'sh -n sum.sh' } },
    'docs/api.md': '# The API',
    'sum.sh': '',
  };
  const sandbox = await createIsolatedSandbox({ context, files });
  const [, advised] = /npx prebrief (add .*)/.exec((await run(sandbox, 'init --yes')).stdout);
  expect([advised, declared(sandbox)]).toEqual(['add testRunner contextDirIndex --yes', context]);
  expect(await run(sandbox, 'add gitUncommittedChanges file')).toMatchObject({ code: 1 });
  expect(declared(sandbox)).toEqual(context);
  expect((await run(sandbox, advised)).stdout).toMatch(/testRunner: `npm test` took/);
  expect(declared(sandbox)).toMatchObject({
    onSessionStart: ['gitBranch', { provider: 'contextDirIndex', dir: 'docs' }],
    onPostToolUse: ['testRunner'],
  });
});

test('init and add show a command before it runs, and write and try it only once the user has agreed', async () => {
  const scripts = { test: 'echo ran > left && node --test', 'test:unit': 'node --test' };
  const files = { ...WORKSPACE, 'package.json': { private: true, scripts } };
  const sandbox = await createIsolatedSandbox({ files });
  const shown =
    /without asking.*\n +testRunner: Runs `npm test`\.\n +The project also has `npm run test:unit`/;
  const tried = /testRunner: `npm test` took [\d.]+ s: 1 test passed/;
  const expectUntried = async (line, code, message) => {
    const { stdout, stderr, ...rest } = await run(sandbox, line);
    expect({ line, ...rest, stdout }).toEqual({ line, code, stdout: expect.stringMatching(shown) });
    expect(stdout + stderr).toMatch(message);
    expect(stdout).not.toMatch(tried);
  };
  await expectUntried('init --dry-run --yes', 0, /\+.*"gitBranch"[\s\S]*Nothing was written/);
  await expectUntried('init', 1, /no terminal.*--yes/);
  await expectUntried('add testRunner --dry-run --yes', 0, /Nothing was written/);
  expect(sandbox.has('.claude')).toBe(false);

  const { stdout } = await run(sandbox, 'init --yes');
  expect(stdout).toMatch(shown);
  expect(stdout).toMatch(tried);
  await expectUntried('init --yes', 0, /Nothing changed/);
  await expectUntried('add testRunner --set waitMs=5', 0, /To try them in a copy/);
  expect(sandbox.has('left')).toBe(false);
});

test('init says when edits will go unchecked', async () => {
  const sandbox = await createIsolatedSandbox({ files: { 'main.zig': '' } });
  expect((await run(sandbox, 'init --yes')).stdout).toMatch(
    /edits will go unchecked by tests.*\n.*add testRunner/,
  );
  const { notes } = JSON.parse(
    (await run(sandbox, 'add testRunner --set command=./absent --yes --json')).stdout,
  );
  expect(notes.at(-1)).toMatch(/`\.\/absent` already fails.*edits go unchecked.*\n.*not found/);
});

test("doctor's trial seeds a failure, finds commands that miss it, and leaves a built tree alone", async () => {
  const onPostToolUse = [
    'testRunner',
    { provider: 'testRunner', command: 'no-such-runner' },
    { provider: 'testRunner', command: 'rm -r dist' },
    { provider: 'script', command: 'echo formatted > packages/sum/sum.js.out' },
  ];
  const files = { ...WORKSPACE, '.gitignore': 'node_modules\ndist\n' };
  const sandbox = await createIsolatedSandbox({
    context: { onPostToolUse },
    files,
  });
  sandbox.write({ 'notes.txt': 'Not committed', 'dist/built.js': '' });
  const state = () =>
    ['status --short --ignored', 'count-objects', 'reflog'].map((line) =>
      sandbox.repo.git(...line.split(' ')),
    );
  const before = state();
  expect(await trialOf(sandbox)).toMatchObject([
    {
      level: 'ok',
      message: expect.stringMatching(
        /`npm test --workspaces --if-present` took .* caught a mistake/,
      ),
    },
    {
      level: 'problem',
      code: 'check-trial',
      message: expect.stringMatching(/no-such-runner.*edits go unchecked/),
    },
    {
      level: 'problem',
      code: 'check-trial',
      message: expect.stringMatching(/it passed.*missed a mistake(?!.*\.claude)/),
    },
    { message: expect.stringContaining('edited packages/sum/sum.js') },
    { level: 'ok', message: expect.stringMatching(/no objection.*\n +Ran: echo formatted/) },
  ]);
  expect(state()).toEqual(before);
});

test("doctor's trial tells tests that fail already from a command that doesn't end", async () => {
  const files = { ...WORKSPACE, 'packages/sum/sum.js': 'export const sum = () => 0;\n' };
  const sandbox = await createIsolatedSandbox({
    transport: 'command',
    context: { onPostToolUse: [{ provider: 'testRunner', command: 'node --test' }] },
    files,
  });
  expect(await trialOf(sandbox)).toMatchObject([
    {
      level: 'note',
      code: 'trial-failing',
      message: expect.stringMatching(/already.*adds.*caught a mistake/),
    },
  ]);
  const settings = sandbox.read('.claude/settings.json');
  const endless = JSON.stringify('node -e "setInterval(() => {}, 1000)"');
  sandbox.write({ '.claude/settings.json': settings.replace('"node --test"', endless) });
  const { stdout } = await sandbox.prebrief(['doctor', '--trial-seconds', '2']);
  expect(stdout).toMatch(/! testRunner.*\[trial-skipped\]/);
  expect(stdout).toContain('No problems found, but not every check was tried.');
});

test('each command of a project works from a subfolder of a git worktree, on that worktree', async () => {
  const sandbox = await createIsolatedSandbox({
    context: {
      onSessionStart: ['gitBranch'],
      onPostToolUse: [{ provider: 'testRunner', command: 'sh -n packages/sum/sum.sh' }],
    },
    files: { 'packages/sum/package.json': {}, 'packages/sum/sum.sh': 'echo 3\n' },
  });
  const tree = join(sandbox.dir, '.claude/worktrees/fix');
  sandbox.repo.git('worktree', 'add', '--quiet', '-b', 'fix', tree);
  const cwd = join(tree, 'packages/sum/src');
  mkdirSync(cwd);
  for (const [line, code, said] of [
    ['init --yes', 0, `Set up Prebrief in ${tree}:`],
    ['add file --set text=Mine', 0, '+ file'],
    ['list', 0, 'text=Mine'],
    ['preview SessionStart', 0, 'On branch fix'],
    ['doctor', 0, 'caught a mistake'],
    ['check', 0, ''],
    ['schema', 0, 'testRunner'],
    ['remove file', 0, '- file'],
    ['adopt --yes', 0, 'no hook to adopt'],
    ['log', 1, tree],
    ['uninstall', 0, '.claude/settings.json'],
  ]) {
    const { stdout, stderr, ...rest } = await run(sandbox, line, { cwd });
    expect({ line, ...rest, said: stdout + stderr }).toEqual({
      line,
      code,
      said: expect.stringContaining(said),
    });
  }
  expect(sandbox.repo.git('status', '--short', '-uall')).toBe('?? .claude/worktrees/fix/');
  expect([cwd, dirname(cwd)].filter((dir) => existsSync(join(dir, '.claude')))).toEqual([]);
});
