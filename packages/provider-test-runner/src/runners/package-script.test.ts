// Package scripts, with `node --test` behind them, which starts fastest. The workspaces of each
// package manager are in tools/e2e/runners.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository, type Files } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { has } from '../../../../tools/rig/workshop.js';
import { AT_STOP, newFailuresAfter } from '../../fixtures/fewer-runs.js';
import { javascriptProject, manifest, PROGRAMS, type Programs } from '../../fixtures/javascript.js';
import { install, MEMBERS, OLD, root, testOf, value, WORKS } from '../../fixtures/workspace.js';
import provider from '../index.js';

const { yarn1, yarn4, bun, turbo } = PROGRAMS;
const FAILING_TAP = 'echo 1..1; echo not ok - is old; exit 1';

describe('a step that an older failure keeps from running', () => {
  const FILES = { 'a.test.js': OLD, 'b.test.js': WORKS, 'value.js': value(1) };
  const scripts = { unit: 'node --test a.test.js', e2e: 'node --test b.test.js' };
  const CASES: [string, Files, Programs?, ReturnType<typeof install>?][] = [
    ['in another script', { 'package.json': manifest('npm run unit && npm run e2e', { scripts }) }],
    [
      'in posttest',
      { 'package.json': manifest(scripts.unit, { scripts: { posttest: scripts.e2e } }) },
    ],
    [
      'in a shell script',
      { 'package.json': manifest('sh all.sh'), 'all.sh': `${scripts.unit} && ${scripts.e2e}` },
    ],
    [
      'under Yarn 1',
      { 'package.json': manifest(`${scripts.unit} && yarn e2e`, { scripts }), 'yarn.lock': '' },
      { yarn: yarn1 },
    ],
    [
      "under Yarn 4's own shell",
      { 'package.json': manifest(`${scripts.unit} && yarn e2e`, { scripts }), 'yarn.lock': '' },
      { yarn: yarn4 },
      install('yarn'),
    ],
    [
      'in posttest, behind turbo',
      {
        ...root('turbo run test', {
          packageManager: 'npm@11.0.0',
          scripts: { posttest: scripts.e2e },
        }),
        'turbo.json': '{ "tasks": { "test": {} } }',
        'packages/a/package.json': MEMBERS['packages/a/package.json'],
        'packages/a/a.test.js': OLD,
      },
      { turbo },
    ],
    [
      'after bun test',
      { 'package.json': manifest('bun test a.test.js && bun test b.test.js') },
      { bun },
    ],
    [
      'after a runner that only prints TAP',
      { 'package.json': manifest('sh a.sh && node b.test.js'), 'a.sh': FAILING_TAP },
    ],
    [
      'in a shell script, after such a runner',
      {
        'package.json': manifest('sh all.sh'),
        'all.sh': 'set -e\nsh a.sh\nnode b.test.js',
        'a.sh': FAILING_TAP,
      },
    ],
    ['after a lint step', { 'package.json': manifest('false && node --test') }],
  ];

  it.each(CASES)('%s is not called green', async (_, files, programs, prepare) => {
    const project = await javascriptProject(
      { ...FILES, ...files },
      { ...AT_STOP, programs, prepare },
    );
    expect((await project.turn({ 'value.js': value(0) })).outcomes).toEqual(['not-checked']);
  });

  it.skipIf(!has('make')).each([
    ['older', [scripts.e2e, scripts.unit]],
    ['unknown', [scripts.unit, scripts.e2e]],
  ])('leaves the age %s in a recipe of %j', async (age, steps) => {
    const files = { ...FILES, Makefile: `test:\n\t${steps.join('\n\t')}\n` };
    const project = await javascriptProject(files, {
      ...AT_STOP,
      options: { command: 'make test' },
    });
    expect((await project.turn({ 'value.js': value(2) })).ages).toEqual({
      'a.test.js > is old': age,
    });
  });

  it.each([
    ['unknown', `${scripts.unit} && ${scripts.e2e}`],
    ['unknown', `false || { ${scripts.unit} && ${scripts.e2e}; }`],
    ['older', `${scripts.unit} # && ${scripts.e2e}`],
  ])('leaves the age %s in the line %j', async (age, command) => {
    const project = await javascriptProject(FILES, { ...AT_STOP, options: { command } });
    expect((await project.turn({ 'value.js': value(2) })).ages).toEqual({
      'a.test.js > is old': age,
    });
  });

  it('is none where the runner comes last', async () => {
    const files = { ...FILES, 'package.json': manifest('true && npm run unit', { scripts }) };
    const project = await javascriptProject(files, AT_STOP);
    expect((await project.turn({ 'value.js': value(2) })).ages).toEqual({
      'a.test.js > is old': 'older',
    });
  });
});

describe('the settings of a package manager', () => {
  const DOTS = 'node --test --test-reporter=dot';

  it.each<[string, Files]>([
    [
      'Node options and ignore-scripts in .npmrc',
      {
        'package.json': manifest(DOTS, { scripts: { pretest: 'exit 1' } }),
        '.npmrc': 'node-options=--expose-gc\nignore-scripts=true',
      },
    ],
    [
      'Node options in the script',
      { 'package.json': manifest(`NODE_OPTIONS=--expose-gc ${DOTS}`) },
    ],
  ])('hold for %s, and the probe still sees the runner', async (_, files) => {
    const project = await javascriptProject(
      { ...files, 'b.test.js': testOf('works', 'gc') },
      AT_STOP,
    );
    // The dots give no count, so this one is the probe's.
    expect((await project.turn({ 'value.js': '' })).user).toContain('1 test passes');
  });
});

describe('packages that import each other through dist', () => {
  const FILES = {
    ...root(),
    'packages/a/package.json': manifest(undefined, {
      name: 'a',
      main: 'dist/value.js',
      scripts: { build: 'mkdir -p dist && cp value.js dist' },
    }),
    'packages/a/value.js': value(1),
    'packages/b/package.json': manifest('node --test', { name: 'b', dependencies: { a: '*' } }),
    'packages/b/b.test.js': testOf('works', "require('a') > 0"),
  };

  it('are built in a copy', async () => {
    const prepare = (dir: string): void => {
      mkdirSync(join(dir, 'node_modules'));
      symlinkSync('../packages/a', join(dir, 'node_modules/a'));
    };
    const project = await javascriptProject(FILES, { prepare, options: { waitMs: 0 } });
    expect(await newFailuresAfter(project, { 'packages/a/value.js': value(0) })).toContain(
      'packages/b/b.test.js > works',
    );
    expect(existsSync(join(project.dir, 'packages/a/dist'))).toBe(false);
  });

  it('are no longer built once a run has shown that the tests use their source', async () => {
    const project = await javascriptProject(
      {
        ...FILES,
        'packages/b/package.json': manifest('vitest', { name: 'b', dependencies: { a: '*' } }),
        'packages/b/vitest.config.mjs':
          "export default { resolve: { alias: { a: import.meta.dirname + '/../a/value.js' } } };",
        'packages/b/b.test.js': "import { it } from 'vitest'; import 'a'; it('works', () => {});",
      },
      { ...AT_STOP, programs: { vitest: PROGRAMS.vitest } },
    );
    expect((await project.turn({ 'packages/a/value.js': value(2) })).notes.join()).toContain(
      'run build',
    );
    expect((await project.turn({ 'packages/a/value.js': value(3) })).notes).toEqual([
      expect.stringMatching(/^Ran: npm test /),
    ]);
  });
});

describe('the command', () => {
  const PLACEHOLDER = 'echo "Error: no test specified; add one" && exit 1';

  it.each<[string, Files, string]>([
    ["npm's placeholder", { 'package.json': manifest(PLACEHOLDER) }, 'No test command was found'],
    [
      'a broken package.json',
      { 'package.json': `${manifest('node --test')},` },
      'Runs `npm test`.',
    ],
    [
      'other scripts',
      { 'package.json': manifest('sh a', { scripts: { 'test:unit': 'sh b' } }) },
      '`npm run test:unit`',
    ],
    [
      'no install',
      { 'package.json': manifest('(cd web;jest)', { devDependencies: { jest: '*' } }) },
      'Run: npm install',
    ],
    ['a Vitest config', { 'package.json': '{}', 'vitest.config.ts': '' }, '`npx --no vitest run`'],
    ['a Jest config', { 'package.json': '{}', 'jest.config.js': '' }, '`npx --no jest`'],
    ['files for node:test', { 'package.json': '{}', 'test/a.js': OLD }, '`node --test`'],
    [
      'Nx with project.json',
      { 'nx.json': '{}', 'apps/a/project.json': '{}' },
      '`npx --no nx run-many -t test`',
    ],
  ])('is found, or not, with %s', async (_, files, said) => {
    const project = createRepository({ files });
    onTestFinished(project.remove);
    const findings = await checkFindings(project.dir);
    expect(findings.map(({ message, fix }) => `${message} ${fix}`)).toEqual([
      expect.stringContaining(said),
    ]);
  });
});

async function checkFindings(projectDir: string) {
  const limits = {
    env: process.env,
    signal: new AbortController().signal,
    deadline: Date.now() + 60_000,
  };
  return (
    (await provider.check?.({ ...limits, projectDir, options: provider.options.parse({}) })) ?? []
  );
}
