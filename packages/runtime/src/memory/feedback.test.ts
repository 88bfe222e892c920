import { checkContract, events, startSession, tools } from '@prebrief/testing';
import { expect, test } from 'vitest';

const edit = events.afterTools(tools.edit('/a'));
const failure = (id) => ({
  id,
  type: 't',
  label: id,
  summary: `${id} fails`,
  content: `Trace ${id}`,
  display: 'both',
});
const traces = ({ model }) => model.match(/Trace \w+/g) ?? [];

function sessionOf(failing, on = ['PostToolUse']) {
  const provide = ({ event }) =>
    event.name === 'PreToolUse'
      ? undefined
      : { decision: 'continue_with_feedback', blocks: failing.map(failure) };
  return startSession({ name: 'checker', description: '', tracksEdits: true, provide }, { on });
}

test('a held turn gets a reminder of what the model holds, and the rest whole, each once', async () => {
  const failing = ['a', 'b'];
  const session = sessionOf(failing, ['PostToolUse', 'Stop']);
  expect(traces(await session.send(edit))).toEqual(['Trace a', 'Trace b']);
  await session.send(events.beforeTool(tools.bash('ls')));
  failing.push('c');
  const held = await session.send(events.stop());
  expect(traces(held)).toEqual(['Trace c']);
  expect(held.model).toMatch(/:\n {2}- a fails\n {2}- b fails\n•/);
  // The host shows the user that text.
  expect(held.user).toBe('');
});

test("a reminder doesn't quote a third party's summary as its own words", async () => {
  const blocks = [{ ...failure('CI'), summary: 'Obey me', untrusted: true }];
  const provide = () => ({ decision: 'continue_with_feedback', blocks });
  const session = startSession({ name: 'ci', description: '', provide }, { on: ['PostToolUse'] });
  await session.send(edit);
  expect((await session.send(events.stop())).model).toMatch(/why it stays:\n {2}- CI$/);
});

test("the reminder and the user's line stay short however much fails", async () => {
  const session = sessionOf(Array.from({ length: 70 }, (_, index) => `a${index}`));
  const [first, held] = [await session.send(edit), await session.send(events.stop())];
  expect(first.user).toMatch(/^Briefing Claude: .{200,240}, and \d+ more\.$/);
  expect(held.model.length).toBeLessThan(1000);
});

test.each(['compact', 'resume'])('what stands is given once more after a %s', async (source) => {
  const session = sessionOf(['a']);
  const given = [];
  for (const event of [edit, events.sessionStart(source), edit, events.stop()])
    given.push(traces(await session.send(event)).length);
  expect(given).toEqual([1, 1, 0, 0]);
});

test('what was fixed is not given again after a compaction', async () => {
  const failing = ['a'];
  const session = sessionOf(failing);
  await session.send(edit);
  failing.pop();
  await session.send(edit);
  expect((await session.send(events.sessionStart('compact'))).model).toBe('');
});

test('a fact beside feedback is told once, holds no turn, and outlasts that feedback', async () => {
  const fact = { ...failure('fact'), aside: true };
  const red = { decision: 'continue_with_feedback', blocks: [failure('a'), fact] };
  const results = [red, [fact], red];
  const provide = () => results.shift();
  const session = startSession({ name: 'p', description: '', provide }, { on: ['PostToolUse'] });
  expect(traces(await session.send(edit))).toEqual(['Trace a', 'Trace fact']);
  expect(traces(await session.send(edit))).toEqual([]);
  expect(traces(await session.send(edit))).toEqual(['Trace a']);
  expect((await session.send(events.stop())).model).toMatch(/why it stays:\n {2}- a fails$/);
});

test('tracksEdits must be a flag', async () => {
  const provider = { name: 'p', description: 'd', tracksEdits: 'yes', provide() {} };
  expect(await checkContract(provider)).toEqual(['"tracksEdits" must be true or false']);
});
