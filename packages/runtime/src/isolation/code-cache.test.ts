import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createFolder } from '@prebrief/testing';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { requireBundle } from './code-cache.js';

const bundleOf = (word) => `exports.say = (name) => '${word} ' + name; exports.require = require;`;

const FILE = 'node_modules/a/dist/index.bundle.cjs';

let folder;
let cache;
beforeEach(() => {
  folder = createFolder({ [FILE]: bundleOf('Hello') });
  cache = join(folder.dir, `prebrief-code-${process.getuid()}`);
  vi.stubEnv('PREBRIEF_RUNTIME_DIR', folder.dir);
  vi.spyOn(process, 'uptime').mockReturnValue(0);
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    folder.remove();
  });
});

/** What the bundle says, and whether it had to be compiled. */
function run() {
  const said = requireBundle(join(folder.dir, FILE)).say('a-private-name');
  const isCompiled = vi.getTimerCount() > 0;
  vi.runAllTimers();
  return [said, isCompiled];
}
const copy = () => join(cache, readdirSync(cache)[0]);
const COMPILED = ['Hello a-private-name', true];
const CACHED = ['Hello a-private-name', false];

test('a bundle is compiled once, and its copy is private and holds nothing that passed through it', () => {
  expect([run(), run()]).toEqual([COMPILED, CACHED]);
  expect([statSync(cache).mode & 0o777, statSync(copy()).mode & 0o777]).toEqual([0o700, 0o600]);
  expect(readFileSync(copy(), 'latin1')).not.toMatch(/a-private-name|prebrief-test-/);
});

test('a changed bundle counts, even at the same length', () => {
  run();
  folder.write({ [FILE]: bundleOf('Howdy') });
  expect([run(), run()]).toEqual([
    ['Howdy a-private-name', true],
    ['Howdy a-private-name', false],
  ]);
});

test.each([
  ['emptied', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -2)],
  ['zeroed', (bytes) => Buffer.alloc(bytes.length)],
  [
    'changed in one constant',
    (bytes) => Buffer.from(bytes.toString('latin1').replace('Hello', 'Jello'), 'latin1'),
  ],
])('a copy that was %s is replaced', (_, damage) => {
  run();
  writeFileSync(copy(), damage(readFileSync(copy())));
  expect([run(), run()]).toEqual([COMPILED, CACHED]);
});

test('a folder that others can enter is neither read nor written', () => {
  run();
  const { ino } = statSync(copy());
  chmodSync(cache, 0o777);
  expect([run(), statSync(copy()).ino]).toEqual([COMPILED, ino]);
});

test('where nothing can be written, it is compiled each time', () => {
  vi.stubEnv('PREBRIEF_RUNTIME_DIR', join(folder.dir, FILE));
  expect([run(), run(), existsSync(cache)]).toEqual([COMPILED, COMPILED, false]);
});

test('old copies make room', () => {
  mkdirSync(cache, { mode: 0o700 });
  for (let index = 0; index < 100; index++) writeFileSync(join(cache, `old${index}`), '');
  expect([run(), run(), readdirSync(cache).length]).toEqual([COMPILED, CACHED, 40]);
});

test('its `require` also reaches an ES module', async () => {
  folder.write({ 'b.mjs': 'export const word = 1;' });
  const { require } = requireBundle(join(folder.dir, FILE));
  expect((await { ...require(pathToFileURL(join(folder.dir, 'b.mjs')).href) }).word).toBe(1);
});

test('equal parts of two bundles are loaded once, and a different one is loaded by itself', () => {
  const partOf = (name, word) => {
    folder.write({
      [`${name}/index.bundle.cjs`]: "module.exports = require('./part.bundle.cjs');",
      [`${name}/part.bundle.cjs`]: bundleOf(word),
    });
    return requireBundle(join(folder.dir, name, 'index.bundle.cjs'));
  };
  expect(partOf('a', 'Hello')).toBe(partOf('b', 'Hello'));
  expect(partOf('b', 'Howdy').say('you')).toBe('Howdy you');
});
