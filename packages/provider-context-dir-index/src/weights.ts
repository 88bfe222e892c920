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
  'ownNames',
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
  base: -0.2,
  weights: {
    passage: 2.43,
    ownership: 1.43,
    name: 0.78,
    lead: 0.15,
    share: 1.68,
    code: 1,
    lone: -0.68,
    foreign: -2.04,
    unstemmed: 1.21,
    ownNames: 2.74,
    undeclared: -1.02,
    length: 0.47,
    crowd: -0.95,
    declared: 0.19,
    situation: 1.39,
    neighbours: 0.7,
    keyword: 0.51,
    phrase: 1.3,
    bulk: -0.3,
  },
  leastFit: 0.26,
};
