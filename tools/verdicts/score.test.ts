import type { Failure, Verdict } from '@prebrief/core';
import { expect, it } from 'vitest';
import { score } from './score.js';

const verdict = (outcome: Verdict['outcome'], ages: Record<string, Failure['age']> = {}): Verdict[] => [
  {
    outcome,
    summary: '',
    files: [],
    failures: Object.entries(ages).map(([title, age]) => ({ name: `cart.test.js > ${title}`, age })),
  },
];

const green = { before: [], after: [] };
const broken = { before: [], after: ['cart › adds'] };
const older = { before: ['cart › rounds'], after: ['cart › rounds'] };
const both = { before: ['cart › rounds'], after: ['cart › adds', 'cart › rounds'] };
const repaired = { before: ['cart › rounds'], after: [] };

it.each([
  ['a harmless edit', green, verdict('passed'), false],
  ['a breaking edit', broken, verdict('failed', { adds: 'new' }), true],
  ['an older failure', older, verdict('passed', { rounds: 'older' }), false],
  ['a new failure beside an older one', both, verdict('failed', { adds: 'new', rounds: 'older' }), true],
  ['a repair', repaired, verdict('passed'), false],
])('agrees on %s', (_, oracle, verdicts, held) => {
  expect(score(oracle, { verdicts, held })).toEqual({ broke: held, disagreement: undefined });
});

it.each([
  ['passed, though the edit broke something', both, verdict('passed', { rounds: 'older' }), false],
  ['held for an older failure', older, verdict('passed', { rounds: 'older' }), true],
  ['blamed on a passing tree', green, verdict('failed', { adds: 'new' }), true],
  ['no verdict', green, [], false],
  ['not checked', green, [...verdict('passed'), ...verdict('not-checked')], false],
  ['unknown age', broken, verdict('failed', { adds: 'unknown' }), true],
  ['unknown age', older, verdict('passed', { rounds: 'unknown' }), false],
  ['failed, though nothing new broke', older, verdict('failed', { rounds: 'new' }), false],
  ['not held', broken, verdict('failed', { adds: 'new' }), false],
  ['called an older failure new', both, verdict('failed', { adds: 'new', rounds: 'new' }), true],
])('counts "%s" against the product', (disagreement, oracle, verdicts, held) => {
  expect(score(oracle, { verdicts, held }).disagreement).toBe(disagreement);
});
