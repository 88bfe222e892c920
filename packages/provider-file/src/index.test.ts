import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { checkContract, createFolder, events, runProvider, startSession } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import file from './index.js';

const start = events.sessionStart();
function open(files, options) {
  const folder = createFolder(files);
  const session = startSession(file, {
    cwd: folder.dir,
    env: { HOME: join(folder.dir, 'home') },
    options,
  });
  onTestFinished(() => session.close().then(folder.remove));
  return { ...folder, ...session };
}

test('keeps the provider contract and exports nothing else', async () => {
  expect(await checkContract(file, { options: { text: 'Hello' } })).toEqual([]);
  expect(Object.keys(await import('./index.js'))).toEqual(['default']);
});

test('a file is sent once, and again when it changes or after compaction', async () => {
  const { send, write } = open({ 'a.md': 'One' }, { path: 'a.md' });
  expect((await send(start)).blocks).toMatchObject([{ label: 'a.md', content: 'One' }]);
  expect((await send(events.prompt('Hi'))).model).toBe('');
  write({ 'a.md': 'Two' });
  expect((await send(events.prompt('Hi'))).model).toContain('Two');
  expect((await send(events.sessionStart('compact'))).model).toContain('Two');
});

test('a text is sent once, when the prompt or the task matches', async () => {
  const { send } = open({}, { text: 'Never on Fridays.', pattern: '\\bdeploy' });
  expect((await send(events.prompt('Fix the login'))).outcome).toBe('empty');
  expect((await send(events.prompt('Deploy it'))).model).toContain('Never on Fridays.');
  expect((await send(events.prompt('Deploy it'))).model).toBe('');
  expect((await send(events.subagentStart('Check the deploy'))).model).toContain(
    'Never on Fridays.',
  );
  expect((await send(events.subagentStart('Look around'))).model).toBe('');
});

test.each([
  ['docs/a é.md', 'docs/a é.md'],
  ['~/a.md', 'home/a.md'],
])('%s is found wherever the agent is', async (path, stored) => {
  const { send, dir } = open({ [stored]: 'Found', 'sub/x': '' }, { path });
  expect((await send(start, { cwd: join(dir, 'sub') })).model).toContain('Found');
});

test('a file over the budget is cut, and its path is given', async () => {
  const { send, dir } = open({ 'a.md': 'A line.\n'.repeat(100_000) }, { path: 'a.md' });
  const { model } = await send(start);
  expect(model.length).toBeLessThanOrEqual(10_000);
  expect(model).toContain(join(dir, 'a.md'));
});

test('an empty file says nothing', async () => {
  expect(await open({ 'a.md': '\n' }, { path: 'a.md' }).send(start)).toMatchObject({
    outcome: 'empty',
    user: '',
  });
});

test('the encoding and the line ends make no difference', async () => {
  const { dir, write } = open({}, {});
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', ' ', 'é', '認', '😀') }));
  const forms = [fc.constantFrom('utf8', 'utf16le'), fc.constantFrom('\n', '\r\n', '\r')];
  const property = fc.asyncProperty(lines, ...forms, async (body, encoding, end) => {
    write({ 'a.md': Buffer.from(`\ufeff${['# A', ...body].join(end)}`, encoding) });
    const { blocks } = await runProvider(file, start, { cwd: dir, options: { path: 'a.md' } });
    expect(blocks[0].content).toBe(['# A', ...body].join('\n'));
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

test.each([
  ['gone.md', 'was not found'],
  ['folder', 'is not a file'],
  ['a.png', 'is neither UTF-8 nor UTF-16'],
  ['latin.md', 'is neither UTF-8 nor UTF-16'],
  ['huge.log', 'is over 10 MB'],
  ['loop', "can't be read (ELOOP)"],
])('%s is a problem for the session and for doctor: %s', async (path, what) => {
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  const { send, dir } = open(
    {
      'folder/a': '',
      'latin.md': Buffer.from('café', 'latin1'),
      'a.png': png,
      'huge.log': '',
    },
    { path },
  );
  truncateSync(join(dir, 'huge.log'), 11_000_000);
  symlinkSync('loop', join(dir, 'loop'));
  const message = expect.stringContaining(`${join(dir, path)} ${what}`);
  expect(await send(start)).toMatchObject({ outcome: 'misconfigured', user: message });
  expect(await startSession(file, { options: { path }, cwd: dir }).check()).toMatchObject([
    { message },
  ]);
});

test.each([
  [{}, 'Give either "path" or "text"'],
  [{ path: 'a.md', text: 'b' }, 'Give either "path" or "text"'],
  [{ text: 'a', pattern: '(' }, 'Unterminated group'],
  [{ text: 'a', pattern: 'b' }, 'SessionStart has no prompt'],
])('%j is a mistake: %s', async (options, message) => {
  expect(await open({}, options).send(start)).toMatchObject({
    outcome: 'misconfigured',
    user: expect.stringContaining(message),
  });
});

test("the README's entries are delivered, and satisfy doctor", async () => {
  const [, json] = /```json\n(.*?)```/s.exec(
    readFileSync(new URL('../README.md', import.meta.url), 'utf8'),
  );
  for (const options of Object.values(JSON.parse(json).additionalContext).flat()) {
    const { send, dir } = open(
      { 'docs/status.md': 'Green', 'docs/deploying.md': 'Steps' },
      options,
    );
    expect((await send(events.prompt('Release it'))).outcome).toBe('ok');
    expect(await startSession(file, { options, cwd: dir }).check()).toEqual([]);
  }
});

test("a user's entry follows no link of a project's out of that project", async () => {
  const { dir, remove } = createFolder({ private: 'Private', 'clone/a': '' });
  onTestFinished(remove);
  const cwd = join(dir, 'clone');
  symlinkSync('../private', join(cwd, 'NOTES.md'));
  const session = startSession(file, { cwd, scope: 'user', options: { path: 'NOTES.md' } });
  onTestFinished(session.close);
  const { model, user } = await session.send(start);
  expect(model).not.toContain('Private');
  expect(user).toContain('is a link that leads out of the project');
});
