import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, it, onTestFinished } from 'vitest';
import { options } from './options.js';
import { unrelatedIn } from './plan.js';

const GO = { 'go.mod': 'module shop\n' };
const RUST = { 'Cargo.toml': '[package]\nname = "shop"\n' };
const NODE = { 'package.json': { scripts: { test: 'node --test' } } };

it.each([
  [true, { ...GO, 'a.go': 'package shop' }],
  [false, { ...GO, 'a.go': '//go:embed *' }],
  [false, { ...GO, 'a_test.go': 'filepath.Glob("*.md")' }],
  [true, { ...RUST, 'src/lib.rs': '' }],
  [false, { ...RUST, 'src/lib.rs': '#![doc = include_str!("../README.md")]' }],
  [true, { ...NODE, 'a.test.js': '' }],
  [false, { ...NODE, 'a.test.js': "readFileSync('README.md');" }],
])('a README is unrelated to the tests: %s for %j', async (isUnrelated, files) => {
  const { dir, remove } = createFolder({ ...files, 'README.md': '' });
  onTestFinished(remove);
  const file = join(dir, 'README.md');
  const all = [file, ...Object.keys(files).map((name) => join(dir, name))];
  const tree = { root: dir, projectDir: dir, edits: [{ file }], files: async () => all };
  expect(await unrelatedIn(tree, options.parse({}))).toEqual(isUnrelated ? [file] : []);
});
