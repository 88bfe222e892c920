// testRunner in a workspace of each package manager and task runner, with the real programs.
import type { Files } from '@prebrief/testing';
import { describe, expect, it } from 'vitest';
import {
  javascriptProject,
  manifest,
  PROGRAMS,
  type Programs,
} from '../../../packages/provider-test-runner/fixtures/javascript.js';
import {
  install,
  MEMBERS,
  root,
  testOf,
  value,
  WORKS,
} from '../../../packages/provider-test-runner/fixtures/workspace.js';

const { pnpm, yarn4, bun, turbo, nx } = PROGRAMS;

const WORKSPACES: [string, Files, Programs, ReturnType<typeof install>?][] = [
  ['npm test --workspaces --if-present', root(), {}],
  [
    'pnpm -r test',
    { ...root(), 'pnpm-workspace.yaml': 'packages: [packages/*]\nlinkWorkspacePackages: true' },
    { pnpm },
  ],
  [
    'yarn workspaces foreach -Ap run test',
    { ...root(), 'yarn.lock': '' },
    { yarn: yarn4 },
    install('yarn'),
  ],
  ["bun run --filter '*' test", { ...root(), 'bunfig.toml': '', 'bun.lock': '' }, { bun }],
  [
    'npm test',
    {
      ...root('turbo run test --concurrency=1', { packageManager: 'npm@11.0.0' }),
      'turbo.json': '{ "tasks": { "test": {} } }',
    },
    { turbo },
  ],
  [
    'npx --no nx run-many -t test',
    { ...root(), 'nx.json': '{ "targetDefaults": { "test": { "cache": true } } }' },
    { nx },
  ],
];

describe.each(WORKSPACES)('a workspace under `%s`', (line, files, programs, prepare) => {
  it('gets a complete verdict in spite of an older failure', async () => {
    const project = await javascriptProject(
      { ...MEMBERS, ...files },
      { programs, prepare, options: { hold: false } },
    );
    const { ages, user } = await project.turn({
      'packages/b/value.js': value(0),
      'packages/c/check.js': 'process.exit(1)',
    });
    expect(ages).toEqual({
      'packages/b/b.test.js > works': 'new',
      [`\`${line}\``]: 'new',
      'packages/a/a.test.js > is old': 'older',
    });
    expect(user).toContain(line);
  });
});

it('leaves the exit code of a script that pnpm runs within a package', async () => {
  const project = await javascriptProject(
    {
      ...root(),
      'pnpm-workspace.yaml': 'packages: [packages/*]',
      'packages/c/package.json': manifest('pnpm run unit', {
        scripts: { unit: 'node check.js' },
      }),
      'packages/c/check.js': '',
    },
    { programs: { pnpm }, options: { hold: false } },
  );
  expect((await project.turn({ 'packages/c/check.js': 'process.exit(1)' })).ages).toMatchObject({
    '`pnpm -r test`': 'new',
  });
});

it('does not take the tests of a task that turbo replays for lost ones', async () => {
  const project = await javascriptProject(
    {
      ...MEMBERS,
      ...root('turbo run test', { packageManager: 'npm@11.0.0' }),
      'turbo.json': '{ "tasks": { "test": {} } }',
      'packages/a/a.test.js': testOf('works', 'true'),
    },
    { programs: { turbo } },
  );
  expect((await project.turn({ 'packages/b/value.js': value(2) })).user).toContain('2 tests pass');
  const replayed = await project.turn({ 'packages/b/value.js': value(3) });
  expect(replayed.user).toBe('Checked 1 file: the command succeeds (npm test)');
  expect(replayed.notes).toHaveLength(1);
});

it('blames a break beside an older failure, though turbo replays a task', async () => {
  const project = await javascriptProject(
    {
      ...MEMBERS,
      ...root('turbo run test --continue', { packageManager: 'npm@11.0.0' }),
      'turbo.json': '{ "tasks": { "test": {} } }',
      'packages/a/package.json': manifest('node --test && node -e 0', { name: 'a' }),
      'packages/a/a.test.js': testOf('old', 'false'),
      'packages/c/package.json': manifest('node -e 0', { name: 'c' }),
    },
    { programs: { turbo } },
  );
  await project.turn({ 'packages/b/value.js': value(2) });
  await project.turn({ 'packages/b/value.js': value(3) });
  expect((await project.turn({ 'packages/b/value.js': value(0) })).isHeld).toBe(true);
});

/** On a busy machine, a runner can see its test files die before it notices its own signal. */
const SLOW_TO_NOTICE = `if (!process.env.NODE_TEST_CONTEXT) {
  const { emit } = process;
  process.emit = (name, ...args) => /^SIG/.test(name) || emit.call(process, name, ...args);
  process.on('SIGINT', () => {}).on('SIGTERM', () => {});
}`;

it.each([
  ['at once', ''],
  ['late', SLOW_TO_NOTICE],
])('does not say that a task fails which turbo has ended, if it notices %s', async (_, first) => {
  const unit = (name: string): string =>
    manifest(undefined, { name, scripts: { unit: 'node -r ../../first.cjs --test' } });
  const whenBroken = (line: string): string =>
    `if (!require('../b/value.js')) require('child_process').execSync('${line}');\n`;
  const project = await javascriptProject(
    {
      ...root('turbo run unit --continue=never', { packageManager: 'npm@11.0.0' }),
      'turbo.json': '{ "tasks": { "unit": { "cache": false } } }',
      'first.cjs': first,
      'packages/a/package.json': unit('a'),
      'packages/a/a.test.js': whenBroken('touch ../b/begun.log; sleep 600'),
      'packages/b/package.json': unit('b'),
      'packages/b/b.test.js':
        whenBroken('until [ -f begun.log ]; do sleep 0.1; done; rm begun.log') + WORKS,
      'packages/b/value.js': value(1),
    },
    { programs: { turbo }, options: { hold: false } },
  );
  expect((await project.turn({ 'packages/b/value.js': value(0) })).ages).toEqual({
    'packages/b/b.test.js > works': 'new',
  });
});
