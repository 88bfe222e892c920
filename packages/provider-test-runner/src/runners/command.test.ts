import { existsSync } from 'node:fs';
import { events, tools } from '@prebrief/testing';
import { expect, it } from 'vitest';
import { add, failuresOf, NODE_PROJECT, typesOf, workshop } from '../../fixtures/workshop.js';

it.each([
  { command: 'node --test --test-reporter=tap' },
  { command: 'node --test --test-reporter=junit' },
  { command: 'node --test --test-reporter=junit --test-reporter-destination=out.xml; true', report: '*.xml' },
])('reads the report of %j', async (options) => {
  const stale = '<testsuite><testcase name="stale"><failure/></testcase></testsuite>';
  const shop = workshop({ ...NODE_PROJECT, 'old.xml': stale }, { options });
  expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toMatchObject([
    { file: 'cart.test.js', test: 'adds', line: 7, error: expect.stringContaining('-1 !== 5') },
  ]);
  expect(typesOf(await shop.edit({ 'math.js': add('+') }))).toEqual(['tests_recovered']);
});

it('falls back to the exit code and last lines, whose timings make no new failure', async () => {
  const shop = workshop(
    { 'lib.rs': 'fn' },
    { options: { command: 'seq 100; echo "Finished in 0.$$s" >&2; test -s lib.rs' } },
  );
  const [{ error }] = failuresOf(await shop.edit({ 'lib.rs': '' }));
  expect(error).toMatch(/^The test run exited with code 1.\n77\n[\s\S]*100\nFinished in/);
  expect((await shop.edit({ 'lib.rs': '' })).model).toBe('');
  expect((await shop.send(events.stop())).model).toContain('the test run fails');
  expect(typesOf(await shop.edit({ 'lib.rs': 'fn' }))).toEqual(['tests_recovered']);
});

it('never passes a command that fails after a clean report', async () => {
  const shop = workshop({}, { options: { command: 'echo 1..2; echo ok 1; test ! -f lib.rs || exit 3' } });
  expect((await shop.edit({ 'lib.rs': '' })).model).toContain('exited with code 3');
});

it('passes the matching files as words, never as code', async () => {
  const options = { command: `printf '%s\\n' "{files}" > runs.log`, files: ['**/*.rb', '!vendor/**'] };
  const shop = workshop({}, { options });
  await shop.edit({ '$(touch made) a.rb': '', '-b.rb': '', 'c.js': '', 'vendor/d.rb': '' });
  expect(shop.runs()).toEqual(['./$(touch made) a.rb', './-b.rb']);
  expect(existsSync(shop.path('made'))).toBe(false);
});

it.each([
  [{ command: 'no-such-runner' }, /could not be started.*no-such-runner/],
  [{ command: 'true', report: 'out.xml' }, /wrote no JUnit XML or TAP to out.xml/],
  [{ report: 'out.xml' }, /Set "command" too/],
])('explains %j', async (options, message) => {
  const shop = workshop({}, { options });
  shop.write({ 'lib.rs': '' });
  const result = await shop.send(events.afterTools(tools.edit(shop.path('lib.rs'))));
  expect(result).toMatchObject({ outcome: 'misconfigured', user: expect.stringMatching(message) });
});

it('tells an older failure of a command without a report from one that may be new', async () => {
  const shop = workshop({ 'a.rb': 'one\n', 'b.rb': '' }, { options: { command: 'cat a.rb; false' } });
  await shop.edit({ 'b.rb': '#' });
  expect(await shop.receipt()).toBe('Checked 1 file: no new test failures (1 older failure)');
  await shop.send(events.prompt('Go on'));
  expect(await shop.edit({ 'a.rb': 'one\ntwo\n' })).toMatchObject({
    decision: 'continue',
    blocks: [{ type: 'test_failures_of_unknown_age' }],
  });
  expect(await shop.receipt()).toMatch(/^Not checked: 1 test failure of unknown age/);
});
