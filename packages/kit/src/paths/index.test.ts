import { symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { ancestors, isInside, isStale, realPath } from './index.js';

test('a name that only starts like the folder, or like its parent, is told apart', () => {
  expect(['/a/b/c', '/a/b/..c', '/a/bc', '/a'].map((path) => isInside('/a/b', path))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('the folders above end at the top, or at the root', () => {
  expect([ancestors('/a/b/c', '/a/b'), ancestors('/a', '/x')]).toEqual([
    ['/a/b/c', '/a/b'],
    ['/a', '/'],
  ]);
});

test('a missing file behind a link has a real path', () => {
  const folder = createFolder({ 'real/x': '' });
  onTestFinished(folder.remove);
  symlinkSync('real', join(folder.dir, 'link'));
  expect(realPath(join(folder.dir, 'link/gone/y'))).toBe(join(folder.dir, 'real/gone/y'));
});

test('takes a build for stale after a source was written or deleted', () => {
  const folder = createFolder({ 'src/old.ts': '', 'src/new.ts': '', 'out.js': '' });
  onTestFinished(folder.remove);
  const path = (name) => join(folder.dir, name);
  utimesSync(path('src/old.ts'), 1, 1);
  utimesSync(path('out.js'), 2, 2);
  const stale = (name) => isStale([path('out.js')], [path(name)]);
  expect(['src/old.ts', 'src/new.ts', 'src/deleted.ts'].map(stale)).toEqual([false, true, true]);
});
