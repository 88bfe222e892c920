import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { restoringTexts, sendingTextsOnce } from './large-texts.js';

function link() {
  const wire = [];
  const received = [];
  const receive = restoringTexts(({ args }) => received.push(args));
  const send = sendingTextsOnce((parcel) => {
    wire.push(JSON.stringify(parcel));
    receive(JSON.parse(wire.at(-1)));
  });
  return { wire, received, send: (...args) => send({ id: 1, method: 'provide', args }) };
}

const [A, B] = ['a', 'b'].map((letter) => letter.repeat(100_000));

test('a large text crosses once for all the messages of an event, and each gets objects of its own', () => {
  const { wire, received, send } = link();
  const sent = Array.from({ length: 10 }, (_, entry) => [
    { entry, input: { content: A }, newText: A },
    entry % 2 ? B : '',
  ]);
  for (const args of sent) send(...args);
  expect(received).toEqual(sent);
  expect(wire.join('').length).toBeLessThan(A.length + B.length + 3000);
  expect(received[0][0].input).not.toBe(received[1][0].input);
});

test('both ends let go of it afterwards', async () => {
  const { wire, received, send } = link();
  send(A);
  await nextTurn();
  send(B, A);
  expect(received).toEqual([[A], [B, A]]);
  expect(wire.filter((parcel) => parcel.includes(A))).toHaveLength(2);
});

test('a text that looks like a reference stays itself', () => {
  const { wire, received, send } = link();
  send(A);
  const [reference] = JSON.parse(JSON.parse(wire[0]).json).args;
  send(reference, A);
  expect(received[1]).toEqual([reference, A]);
});

test('a message that cannot be sent disturbs no later one', () => {
  const { received, send } = link();
  expect(() => send(A, 1n)).toThrow();
  send(B, A);
  expect(received).toEqual([[B, A]]);
});
