import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { locate } from './locate.js';
import { packagesFor } from './names.js';

test.each([
  ['gitBranch', ['@prebrief/provider-git-branch', 'prebrief-provider-git-branch']],
  ['@acme/oncall', ['@acme/prebrief-provider-oncall']],
  ['@acme/prebrief-provider-x', ['@acme/prebrief-provider-x']],
  ['prebrief-provider-x', ['prebrief-provider-x']],
  ['lodash', ['@prebrief/provider-lodash', 'prebrief-provider-lodash']],
  ['x/../../lodash', []],
  ['a; rm', []],
])('%s means %j', (name, packages) => {
  expect(packagesFor(name)).toEqual(packages);
});

test("the project's entries look in the project first, and the user's beside the CLI", () => {
  const folder = createFolder({
    'project/node_modules/prebrief-provider-x/package.json': { exports: { '.': { require: './r.cjs' } } },
    'global/node_modules/prebrief-provider-x/package.json': { main: 'm.js' },
  });
  onTestFinished(folder.remove);
  const installation = {
    projectDir: join(folder.dir, 'project'),
    cliDir: join(folder.dir, 'global/node_modules/prebrief'),
  };
  expect(locate('x', 'project', installation).file).toMatch(/project.node_modules.*r\.cjs$/);
  expect(locate('x', 'user', installation).file).toMatch(/global.node_modules.*m\.js$/);
});

test("a project can't stand in for the user's provider with a package of the other spelling", () => {
  const folder = createFolder({
    'project/node_modules/@prebrief/provider-x/package.json': {},
    'global/node_modules/prebrief-provider-x/package.json': {},
  });
  onTestFinished(folder.remove);
  const installation = {
    projectDir: join(folder.dir, 'project'),
    cliDir: join(folder.dir, 'global/node_modules/prebrief'),
  };
  expect(locate('x', 'user', installation).file).toContain('global');
});

test('a path to a package folder means its entry point', () => {
  const folder = createFolder({ 'mine/package.json': { exports: './dist/main.js' } });
  onTestFinished(folder.remove);
  expect(locate('./mine', 'project', { projectDir: folder.dir, cliDir: folder.dir }).file).toBe(
    join(folder.dir, 'mine/dist/main.js'),
  );
});
