import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { relationsOf } from '../ranking/ties.js';
import { Library } from './library.js';

function open() {
  const folder = createFolder({ 'a.md': '# A, the longest', 'b.md': '# B', 'c.md': '# C' });
  onTestFinished(folder.remove);
  return { dir: folder.dir, library: new Library(folder.dir, ['.']).enter() };
}

const indexed = async (shelf, isLate = () => false) =>
  shelf.index(await shelf.read(() => false), isLate);

test('out of time, it answers with the smallest documents and says how many are missing', async () => {
  const { library } = open();
  const shelf = await library.look();
  const documents = await shelf.read(() => false);
  const isLate = () => documents[1].profile !== undefined;
  expect((await shelf.index(documents, isLate)).map(({ path }) => path)).toEqual(['b.md']);
  expect(shelf.skipped()).toEqual(['Skipped 2 documents that are not indexed yet.']);
});

test('a file that goes between listing and reading is skipped as unreadable', async () => {
  const { dir, library } = open();
  const shelf = await library.look();
  const opened = shelf.open(shelf.files[0]);
  for (const name of ['a.md', 'b.md']) rmSync(join(dir, name));
  expect([opened.text(), opened.fault]).toEqual(['', 'unreadable (ENOENT)']);
  expect((await indexed(shelf)).map(({ path }) => path)).toEqual(['c.md']);
  expect(shelf.skipped()).toContain('Skipped b.md: unreadable (ENOENT).');
});

test('unchanged files are not read again, and changes to long-settled ones still count', async () => {
  const { dir, library } = open();
  const read = async () => indexed(await library.look());
  const kept = async () => [(await library.look()).files[0], ...(await read())];
  const isSettled = async () => {
    const first = await kept();
    return (await kept()).every((each, at) => each === first[at]);
  };
  const settle = () => expect.poll(isSettled).toBe(true);
  mkdirSync(join(dir, 'sub'));
  await settle();
  writeFileSync(join(dir, 'sub/d.md'), '# D');
  expect(await read()).toHaveLength(4);
  await settle();
  writeFileSync(join(dir, 'sub/d.md'), '# E');
  expect((await read()).at(-1).head().title).toBe('E');
  await settle();
  rmSync(join(dir, 'sub'), { recursive: true });
  expect(await read()).toHaveLength(3);
});

test('warming up indexes in the background', async () => {
  const { library } = open();
  onTestFinished(() => library.leave());
  const count = async () => (await indexed(await library.look(), () => true)).length;
  expect(await count()).toBe(0);
  // A file that was only just written is read anew each time, so the first warm-up may not last.
  const countAfterWarmUp = () => {
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    library.warmUp();
    vi.runOnlyPendingTimers();
    vi.useRealTimers();
    return count();
  };
  await expect.poll(countAfterWarmUp).toBe(3);
});

test('no document is called related to a file before all are indexed', async () => {
  const folder = createFolder({
    'codemods.md': 'It rewrites `createSlice`.',
    'createSlice.md': '# createSlice',
  });
  onTestFinished(folder.remove);
  const shelf = await new Library(folder.dir, ['.']).look();
  const documents = await shelf.read(() => false);
  const relatedAfter = async (some) =>
    relationsOf(
      documents,
      await shelf.index(some, () => false),
      'src/createSlice.ts',
      folder.dir,
    ).related.map(({ document }) => document.path);
  expect(await relatedAfter(documents.slice(0, 1))).toEqual([]);
  expect(await relatedAfter(documents)).toEqual(['createSlice.md']);
});
