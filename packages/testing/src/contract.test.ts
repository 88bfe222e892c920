import { expect, test } from 'vitest';
import { checkContract, events, startSession } from './index.js';

const good = { name: 'good', description: 'Fine.', provide: () => [{ type: 't', label: 'l', content: 'x' }] };

test.each([
  [{}, []],
  [{ provide: undefined }, [/no "provide"/]],
  [{ description: '' }, [/no "description"/]],
  [{ events: ['onStop'] }, [/"onStop" is not an event/]],
  [{ provide: () => [{ label: 'l', content: 'x' }] }, [/blocks\[0\]\.type must be a string/]],
  [{ provide: ({ event }) => event.prompt.length && [] }, [/failed: Cannot read/]],
])('the contract check of case %# finds %s', async (change, expected) => {
  const violations = await checkContract({ ...good, ...change });
  expect(violations).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('a kept value is made once and released at the end', async () => {
  const log = [];
  const provide = async ({ keep }) =>
    void (await keep(
      'k',
      () => log.push('made'),
      () => void log.push('released'),
    ));
  const session = startSession({ ...good, provide });
  await Promise.all([session.send(events.sessionStart()), session.send(events.prompt('Hi'))]);
  await session.close();
  expect(log).toEqual(['made', 'released']);
});
