import type { Indexed } from '../documents/document.js';
import { collectionOf, scoreAll, sum } from './collection.js';
import { type Evidence, examine, type Match, scaleOf } from './evidence.js';
import { isMeantAsName, type Label, labelTestFor } from './labels.js';
import { wordsIn } from './query.js';

export interface Candidate extends Match {
  document: Indexed;
  evidence: Evidence;
  /** Those of its labels that the prompt has. */
  labels: Label[];
  /** Whether one of them picks it, whatever its fit. */
  isAskedFor: boolean;
  /** Whether it is about a file that the agent touched lately. */
  isNear: boolean;
}

export interface Rated extends Candidate {
  /** The estimated chance that it helps. */
  fit: number;
}

/** How many characters are read at each end of a long prompt. Its middle is mostly pasted text. */
const END_LENGTH = 4000;
const SHORTLIST = 24;
const MOST_PICKS = 3;
/** A keyword that is shared by more documents than this picks none, and only adds to their fit. */
const MOST_SHARERS = 2;
/** The extra fit that the second and the third document need. */
const FURTHER = 0.05;
/** A document is left out if the best has this many times its odds, unless the prompt names it. */
const OUTCLASSED = 5;
/** The factor for the odds of a document about a file that was touched lately. It settles ties. */
const NEAR = 6;

/** The documents that might fit the prompt, with the evidence. `near` holds paths of documents. */
export async function findCandidates(
  documents: readonly Indexed[],
  wholePrompt: string,
  near: ReadonlySet<string> = new Set(),
): Promise<Candidate[]> {
  const prompt =
    wholePrompt.length > 2 * END_LENGTH
      ? `${wholePrompt.slice(0, END_LENGTH)} ${wholePrompt.slice(-END_LENGTH)}`
      : wholePrompt;
  const collection = collectionOf(documents);
  const words = wordsIn(prompt, collection.isForeign);
  const scores = await scoreAll(collection, words);
  const isInPrompt = labelTestFor(prompt);
  const ranked = documents
    .map((document, at) => ({
      document,
      at,
      score: scores[at] ?? 0,
      labels: document.profile.labels.filter(isInPrompt),
    }))
    .filter(({ score, labels }) => score > 0 || labels.length > 0)
    .sort((one, other) => other.score - one.score);
  const askedFor = askedForAmong(ranked, prompt, documents.length);

  const scale = scaleOf(collection, words);
  const examined = ranked
    .filter(
      ({ document }, rank) => rank < SHORTLIST || askedFor.has(document) || near.has(document.path),
    )
    .map(({ document, at, score, labels }) => {
      const match = examine(collection, words, document.profile, at);
      const { passage, bulk } = match.evidence;
      return { document, labels, match, odds: Math.exp(4 * (score / scale + passage) - 2 * bulk) };
    });
  const allOdds = sum(examined.map(({ odds }) => odds));
  return examined.map(({ document, labels, match, odds }) => ({
    ...match,
    document,
    labels,
    isAskedFor: askedFor.has(document),
    isNear: near.has(document.path),
    evidence: {
      ...match.evidence,
      lead: Math.log(odds / allOdds),
      keywords: Math.sqrt(labels.filter(({ kind }) => kind === 'keyword').length),
    },
  }));
}

/** The documents that a label picks outright. `ranked` has the best first. */
function askedForAmong(
  ranked: readonly Pick<Candidate, 'document' | 'labels'>[],
  prompt: string,
  documentCount: number,
): Set<Indexed> {
  const sharersByLabel = new Map<string, { label: Label; sharers: Set<Indexed> }>();
  for (const { document, labels } of ranked) {
    for (const label of labels.filter((each) => isMeantAsName(each, prompt))) {
      const key = label.kind + label.compound;
      const sharers = sharersByLabel.get(key)?.sharers ?? new Set();
      sharersByLabel.set(key, { label, sharers: sharers.add(document) });
    }
  }
  const picked = [...sharersByLabel.values()].flatMap(({ label: { kind }, sharers }) => {
    // A folder that holds most of a large set of documents names no subject, so it picks none.
    const mostSharers = kind === 'keyword' ? MOST_SHARERS : Math.max(10, documentCount / 2);
    if (sharers.size > mostSharers) return [];
    // A document with a `Read when:` line has many keywords, so no single one may pick it.
    return [...sharers]
      .slice(0, kind === 'keyword' ? MOST_SHARERS : 1)
      .filter(({ profile }) => kind === 'file name' || !profile.isDescribed);
  });
  return new Set(picked);
}

/** A logistic regression on labelled prompts. */
export interface Model {
  base: number;
  /** A sign without a weight doesn't count. */
  weights: Partial<Evidence>;
  /** The fit that a document needs. */
  leastFit: number;
}

/**
 * For documents without a `Read when:` line, and with one. `tools/bench/selection/fit.ts` prints
 * the weights. That of `bulk` is set by hand, since no labelled document is large enough.
 */
export const MODELS: Record<'plain' | 'described', Model> = {
  plain: {
    base: -0.74,
    weights: {
      passage: 4.09,
      name: 2.64,
      opening: 1.19,
      support: 0.79,
      lead: 0.42,
      unknown: -2.26,
      unknownLatin: -1.5,
      unknownCount: 0.85,
      crowd: -0.6,
      bulk: -0.3,
    },
    leastFit: 0.29,
  },
  described: {
    base: -0.13,
    weights: {
      passage: 4.47,
      lone: -0.93,
      neighbours: 0.72,
      keywords: 1.22,
      lead: 0.4,
      undeclared: -1.34,
      crowd: -0.57,
      bulk: -0.3,
    },
    leastFit: 0.28,
  },
};

/** The estimated chance that a document helps, with its odds multiplied by `factor`. */
function fitOf(evidence: Evidence, { base, weights }: Model, factor: number): number {
  const weightBySign = new Map(Object.entries(weights));
  const terms = Object.entries(evidence).map(
    ([sign, value]) => value * (weightBySign.get(sign) ?? 0),
  );
  return 1 / (1 + Math.exp(-base - sum(terms)) / factor);
}

const oddsOf = (fit: number): number => fit / (1 - fit);

/** Up to three documents, best first, and the best of those that fell short. */
export function choose(
  candidates: readonly Candidate[],
  models = MODELS,
): { picks: Rated[]; runnerUp?: Rated } {
  const modelOf = ({ document }: Candidate) =>
    document.profile.isDescribed ? models.described : models.plain;
  const rated = candidates
    .map((each) => ({ ...each, fit: fitOf(each.evidence, modelOf(each), each.isNear ? NEAR : 1) }))
    .sort((one, other) => other.fit - one.fit);
  const likely = rated.filter((each, rank) => {
    const best = rated[0] ?? each;
    if (each.fit < modelOf(each).leastFit + (rank > 0 ? FURTHER : 0)) return false;
    // A match of its name keeps a document in, unless only the best is about the agent's files.
    const isNamed = each.evidence.name > 0 && (each.isNear || !best.isNear);
    return isNamed || (!each.isThin && oddsOf(each.fit) * OUTCLASSED >= oddsOf(best.fit));
  });
  const askedFor = rated.filter(({ isAskedFor }) => isAskedFor);
  const chosen = [...new Set([...askedFor, ...likely])].slice(0, MOST_PICKS);
  return {
    picks: rated.filter((each) => chosen.includes(each)),
    runnerUp: rated.find((each) => !chosen.includes(each)),
  };
}
