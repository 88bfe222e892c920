// Bringing work back needs the `prebrief` command, so the CLI's restore.test.ts tests that.
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TreeStates } from '@prebrief/kit/edits';
import {
  checkContract,
  createFolder,
  createRepository,
  events,
  startSession,
  tools,
} from '@prebrief/testing';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import provider from './index.js';

const repo = createRepository({ files: { 'committed.txt': 'In git' } });
afterAll(repo.remove);

function project() {
  const home = createFolder();
  onTestFinished(home.remove);
  return { home, setup: { cwd: repo.dir, env: { PATH: process.env.PATH, HOME: home.dir } } };
}

function keptTexts(home) {
  const kept = readdirSync(home.dir, { recursive: true }).filter((path) => path.endsWith('.txt'));
  return kept.map((path) => readFileSync(join(home.dir, path), 'utf8')).sort();
}

it('keeps the contract', async () => {
  expect(await checkContract(provider, project().setup)).toEqual([]);
});

it('keeps and names what a command wipes, and not what git still has', async () => {
  const { home, setup } = project();
  repo.write({ 'notes.txt': 'Only here' });
  const session = startSession(provider, setup);
  const call = tools.bash('make clean');
  await session.send(events.beforeTool(call));
  for (const name of ['notes.txt', 'committed.txt']) rmSync(join(repo.dir, name));
  const { user } = await session.send(events.afterTools(call));
  await session.close();

  expect(user).toContain('wiped uncommitted work in notes.txt.');
  expect(keptTexts(home)).toEqual(['Only here']);
});

it('keeps what vanishes between commands, even while an earlier loss is being kept', async () => {
  const { home, setup } = project();
  repo.write({ 'first.txt': 'First', 'second.txt': 'Second' });
  const session = startSession(provider, setup);
  const call = tools.bash('ls');
  await session.send(events.beforeTool(call));
  await session.send(events.afterTools(call));
  rmSync(join(repo.dir, 'first.txt'));
  const copyTo = vi.spyOn(TreeStates.prototype, 'copyTo').mockImplementation(function (...args) {
    copyTo.mockRestore();
    rmSync(join(repo.dir, 'second.txt'));
    return this.copyTo(...args);
  });
  await session.send(events.beforeTool(call));
  await session.close();
  expect(keptTexts(home)).toEqual(['First', 'Second']);
});

it('does not pass off a hard link that was written to as the earlier content', async () => {
  const { setup } = project();
  const huge = join(repo.dir, 'huge');
  writeFileSync(huge, 'Start');
  truncateSync(huge, 3e8);
  const session = startSession(provider, setup);
  const call = tools.bash('make clean');
  await session.send(events.beforeTool(call));
  writeFileSync(huge, 'Wiped', { flag: 'r+' });
  rmSync(huge);
  const { user } = await session.send(events.afterTools(call));
  await session.close();
  expect(user).toContain('Gone, and could not be kept: huge.');
});

it.each([
  ['sleep 9&', true],
  ['(cd src; make &) && ls', true],
  ['echo "this & that" 2>&1', false],
])('after %s, whether a later loss may be its doing', async (line, isTold) => {
  const { setup } = project();
  repo.write({ 'notes.txt': 'Only here' });
  const session = startSession(provider, setup);
  const call = tools.bash(line);
  await session.send(events.beforeTool(call));
  await session.send(events.afterTools(call));
  rmSync(join(repo.dir, 'notes.txt'));
  const { user } = await session.send(events.prompt('Go on'));
  await session.close();
  expect(user.includes('notes.txt')).toBe(isTold);
});
