import { flagValues } from '@prebrief/host-kit';
import { expect, test } from 'vitest';
import { permit } from './permit.js';

const answer = (command, ...values) =>
  permit({ command, env: {}, files: values.map((value) => ({ file: 'f', value })) });

test.each([
  ['Bash', 'make', true],
  ['Bash(npm test)', 'npm test', true],
  ['Bash(npm test)', 'npm test -- a', false],
  ['Bash(npm * --ci)', 'npm run test --ci', true],
  ['Bash(npm test *)', 'npm tests', false],
  ['Bash(./gradlew:*)', 'a/gradlew test', false],
  ['Read(npm test)', 'npm test', false],
])('the ask rule %s, on "%s", refuses: %s', async (rule, command, isRefused) => {
  expect('refusal' in (await answer(command, { permissions: { ask: [rule] } }))).toBe(isRefused);
});

test.each([
  'cd app && CI="a b" timeout 60 npm test 2>&1 | tail',
  'until npm test; do sleep 1; done',
  'npm \\\n  test',
  '>log npm test',
  'npm test>log',
  'SEED=$(date +%s) npm test',
  'echo "$(npm test)"',
  `sh -c 'make; npm test'`,
  'rm -f *.log(N); npm test',
  'echo "open; npm test',
])('a deny rule finds its command in %j', async (command) => {
  const { refusal } = await answer(command, { permissions: { deny: ['Bash(npm test)'] } });
  expect(refusal?.message).toBe(`your settings deny "${command}"`);
});

test.each([
  [`npm test -- -t 'adds|removes'`, false],
  ['npm test "$(make)"', true],
  ['PATH=bin; npm test', true],
  ['npm test ) make', true],
])('a sandbox that excludes only the tests refuses %j: %s', async (command, isRefused) => {
  const sandbox = { enabled: true, excludedCommands: ['npm test *'] };
  expect('refusal' in (await answer(command, { sandbox }))).toBe(isRefused);
});

test('the sandbox refuses, unless it excludes all of the command or a later file turns it off', async () => {
  const sandbox = { enabled: true, excludedCommands: ['npm test *'] };
  expect(await answer('npm test', { sandbox })).toEqual({ wrapper: [] });
  expect((await answer('npm test && make', { sandbox })).refusal).toEqual({
    message: `Claude Code's sandbox is on, and Prebrief could run "npm test && make" only outside it`,
    fix: expect.stringContaining('add "make *" to sandbox.excludedCommands'),
  });
  expect(await answer('make', { sandbox }, { sandbox: { enabled: false } })).toEqual({
    wrapper: [],
  });
});

test('a flag has all its values, however they are given', () => {
  const args = ['host', '--deny', 'A(b c),D', 'E', '--allow', 'F', '--deny=G(h=i)'];
  expect(flagValues(args, '--deny')).toEqual(['A(b c)', 'D', 'E', 'G(h=i)']);
});
