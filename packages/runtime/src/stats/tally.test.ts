import { join } from 'node:path';
import { createFolder, events, tools } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { inThisProcess, mergeSettings, Session } from '../index.js';
import { IN_ALL, StatsFile } from './file.js';
import { Tally } from './tally.js';

const edit = events.afterTools(tools.edit('/a'));
const call = events.beforeTool(tools.bash('rm -r db'));
const red = (...ids) => ({
  decision: 'continue_with_feedback',
  blocks: ids.map((id) => ({ id, type: 't', label: 'Failure', content: id })),
});
const status = (state) => ({ status: state && { state, summary: 'the tests' } });

/** Sends each event to the entries `a` and `b`, which give the results that follow it. */
async function countsAfter(steps, canAsk = true) {
  const folder = createFolder();
  onTestFinished(folder.remove);
  const file = new StatsFile('/', join(folder.dir, 'stats'));
  const entries = ['a', 'b'].map((id, index) => ({ id, provider: 'p', index }));
  const additionalContext = { onPreToolUse: entries, onPostToolUse: entries };
  const settings = mergeSettings([{ scope: 'project', file: 'f', value: { additionalContext } }]);
  let results;
  const provide = ({ options }) => results[options.index];
  const loaded = inThisProcess({ name: 'p', description: '', provide });
  const session = new Session({
    projectDir: '/',
    settings: { read: () => settings, userEnv: (env) => env },
    providers: { open: async () => loaded, takeStrays: () => [], close: async () => {} },
    tally: new Tally(file, canAsk),
  });
  const briefings = [];
  for (const [event, ...given] of steps) {
    results = given;
    briefings.push(await session.handle({ event, cwd: '/', env: {} }));
  }
  await session.close();
  const sumOf = await file.read(7);
  return { briefings, of: (count) => [IN_ALL, 'a', 'b'].map((name) => sumOf(name, count)) };
}

test('a break counts once however it grows, and a relapse counts again', async () => {
  const results = [red('x'), red('x', 'y'), red('y'), {}, {}, red('x')];
  const { of, briefings } = await countsAfter(results.map((result) => [edit, result]));
  expect([of('breaksCaught'), of('breaksMended')]).toEqual([
    [2, 2, 0],
    [1, 1, 0],
  ]);
  const added = briefings.map(({ model }) => model).join('').length;
  expect(of('charactersAdded')).toEqual([added, added, 0]);
});

test('a check that runs, still fails or gives no answer mends nothing', async () => {
  const failed = { problems: [{ message: 'Crashed', outcome: 'failed' }] };
  const steps = [red('x'), status('running'), status('failing'), failed].map((each) => [
    edit,
    each,
  ]);
  expect((await countsAfter(steps)).of('breaksMended')).toEqual([0, 0, 0]);
  const mended = await countsAfter([...steps, [edit, status('passing')]]);
  expect(mended.of('breaksMended')).toEqual([1, 1, 0]);
});

test('a break that is undone is mended, and the next one is another', async () => {
  const results = [red('x'), status(null), red('x')];
  const { of } = await countsAfter(results.map((result) => [edit, result]));
  expect(of('breaksCaught')).toEqual([2, 2, 0]);
  expect(of('breaksMended')).toEqual([1, 1, 0]);
});

test.each([
  { problems: [{ message: 'Not checked: git failed.' }] },
  { verdicts: [{ outcome: 'not-checked', summary: 'git failed', files: [] }] },
])('feedback that ends with %j was not mended', async (doubt) => {
  const results = [red('x'), { ...status(null), ...doubt }, status(null)];
  const { of } = await countsAfter(results.map((result) => [edit, result]));
  expect(of('breaksMended')).toEqual([0, 0, 0]);
});

test('an error that two checks find is one break', async () => {
  const { of } = await countsAfter([[edit, red('shared:1'), red('shared:1')]]);
  expect(of('breaksCaught')).toEqual([1, 1, 0]);
});

test('a call that two guards stop is one call, and only the reasons of a deny are added', async () => {
  const deny = { decision: 'deny', reason: 'No.' };
  const { of } = await countsAfter([
    [call, deny, deny],
    [call, { decision: 'ask', reason: 'Sure?' }],
    [call, { decision: 'allow' }],
  ]);
  expect([of('callsStopped'), of('charactersAdded')]).toEqual([
    [1, 1, 1],
    [3, 3, 3],
  ]);
});

test('a call that the user may have approved was not stopped, unless nobody can be asked', async () => {
  const ask = { decision: 'ask', reason: 'Sure?' };
  const steps = [
    [call, ask],
    [call, ask, { decision: 'deny' }],
  ];
  const { of } = await countsAfter(steps);
  expect(of('callsAsked')).toEqual([1, 1, 0]);
  expect(of('callsStopped')).toEqual([1, 0, 1]);
  const withoutAsking = await countsAfter(steps, false);
  expect(withoutAsking.of('callsAsked')).toEqual([0, 0, 0]);
  expect(withoutAsking.of('callsStopped')).toEqual([2, 1, 1]);
});
