import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { ancestors, isInside, realPath } from './index.js';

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
