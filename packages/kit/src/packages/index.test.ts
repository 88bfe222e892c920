import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, it, onTestFinished } from 'vitest';
import { installedAt, isStale, packageManagerOf, parseManifest, readManifest } from './index.js';

function folder(files) {
  const { dir, remove } = createFolder(files);
  onTestFinished(remove);
  return (name = '') => join(dir, name);
}

it('keeps what is usable of a package.json, and tells a broken one', () => {
  const path = folder({ 'package.json': '\ufeff{ "name": 1, "scripts": { "test": "jest", "//": ["a comment"] } }' });
  expect(readManifest(path())).toMatchObject({ name: '', dependencies: {} });
  expect(readManifest(path()).scripts).toEqual({ test: 'jest' });
  expect([parseManifest('{} x'), readManifest(path('none')).scripts]).toEqual([undefined, {}]);
});

it('finds a package and the package manager from a member', () => {
  const path = folder({ 'yarn.lock': '', 'node_modules/a/package.json': {}, 'web/node_modules/a/left.js': '' });
  expect(installedAt('a', path('web'))).toBe(path('node_modules/a'));
  expect([packageManagerOf(path('web'), path()), packageManagerOf(path('web'), path('web'))]).toEqual(['yarn', 'npm']);
});

it('takes a build for stale after a source was written or deleted', () => {
  const path = folder({ 'src/old.ts': '', 'src/new.ts': '', 'out.js': '' });
  utimesSync(path('src/old.ts'), 1, 1);
  utimesSync(path('out.js'), 2, 2);
  const stale = (name) => isStale([path('out.js')], [path(name)]);
  expect(['src/old.ts', 'src/new.ts', 'src/deleted.ts'].map(stale)).toEqual([false, true, true]);
});
