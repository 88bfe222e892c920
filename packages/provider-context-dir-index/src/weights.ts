import type { Evidence } from './evidence.js';

/** A logistic regression on labelled prompts. A sign without a weight doesn't count. */
export interface Model {
  base: number;
  weights: Partial<Record<keyof Evidence, number>>;
  /** The fit that a document needs. */
  leastFit: number;
}

export const SIGNS = [
  'passage',
  'ownership',
  'name',
  'opening',
  'support',
  'lead',
  'share',
  'code',
  'lone',
  'bulk',
  'foreign',
  'unstemmed',
  'strangers',
  'undeclared',
  'length',
  'crowd',
  'declared',
  'situation',
  'neighbours',
  'keyword',
  'phrase',
] as const satisfies readonly (keyof Evidence)[];

/** For a document that doesn't say when it is wanted. The last four weights are set, not fitted. */
export const PLAIN: Model = {
  base: -1.53,
  weights: {
    passage: 3.79,
    ownership: 1.5,
    name: 2.42,
    opening: 1.32,
    support: 0.55,
    lead: 0.34,
    foreign: -2.77,
    strangers: 0.45,
    crowd: -0.45,
    situation: 1,
    phrase: 1.5,
    unstemmed: 2,
    bulk: -0.3,
  },
  leastFit: 0.31,
};

/** For one that does. `tools/bench/selection/fit.ts` prints these, but for `bulk`. */
export const DESCRIBED: Model = {
  base: -0.24,
  weights: {
    passage: 2.64,
    ownership: 1.28,
    name: 0.98,
    lead: 0.13,
    share: 1.71,
    code: 0.68,
    lone: -0.62,
    foreign: -2.42,
    unstemmed: 1.72,
    undeclared: -1.34,
    length: 0.67,
    crowd: -1.04,
    declared: 0.04,
    situation: 1.57,
    neighbours: 0.7,
    keyword: 0.58,
    phrase: 1.35,
    bulk: -0.3,
  },
  leastFit: 0.22,
};
