import type { Document } from './document.js';
import { type Evidence, type Match, namesOf, Search } from './evidence.js';
import { isPauseDue, pause } from './pace.js';
import type { Label, Profile } from './profile.js';
import { type Query, readQuery } from './query.js';

export interface Candidate extends Omit<Match, 'at'> {
  document: Document;
  /** The keywords, folder names and file name by which the prompt asks for it. */
  labels: Label[];
}

export interface Rated extends Candidate {
  /** The estimated chance that it helps. */
  fit: number;
}

export const SIGNS = [
  'passage',
  'ownership',
  'name',
  'opening',
  'support',
  'lead',
  'foreign',
  'strangers',
  'crowd',
] as const;

export type Weights = Record<keyof Evidence | 'base', number>;

/** A logistic regression on labelled prompts. `tools/bench/selection/fit.ts` prints them. */
export const WEIGHTS: Weights = {
  base: -1.53,
  passage: 3.79,
  ownership: 1.5,
  name: 2.42,
  opening: 1.32,
  support: 0.55,
  lead: 0.34,
  foreign: -2.77,
  strangers: 0.45,
  crowd: -0.45,
};
const MOST_PICKS = 3;
const LEAST_FIT = 0.31;
/** Beside a document with this many times its odds, one only shares some words, unless the prompt names it. */
const OUTCLASSED = 5;

/** The documents that might fit the prompt, with the evidence for each. */
export async function findCandidates(documents: readonly Document[], prompt: string): Promise<Candidate[]> {
  const indexed = documents.filter((document) => document.profile);
  const profiles = indexed.map((document) => document.profile).filter((profile) => profile !== undefined);
  const named = namesOf(profiles);
  const query = readQuery(prompt, (term) => named.has(term));
  const search = new Search(profiles, named, query);
  for (const word of query.words) {
    search.score(word);
    if (isPauseDue()) await pause();
  }
  const labels = askedFor(profiles, query, search.scores);
  return search.matches([...labels.keys()]).flatMap(({ at, ...match }) => {
    const document = indexed[at];
    return document ? { ...match, document, labels: labels.get(at) ?? [] } : [];
  });
}

/** The labels that the prompt mentions, by document. One that many documents share asks for the best of them. */
function askedFor(profiles: readonly Profile[], query: Query, scores: Float64Array): Map<number, Label[]> {
  const bearers = new Map<string, { label: Label; places: Set<number> }>();
  profiles.forEach(({ labels }, at) => {
    for (const label of labels) {
      if (!query.mentions(label)) continue;
      const key = `${label.kind} ${label.compound}`;
      bearers.set(key, { label, places: (bearers.get(key)?.places ?? new Set<number>()).add(at) });
    }
  });
  const asked = new Map<number, Label[]>();
  for (const { label, places } of bearers.values()) {
    const ranked = [...places].sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
    // A folder that holds most of a large directory is its layout, whatever its name.
    if (label.kind === 'folder' && places.size > Math.max(10, profiles.length / 2)) continue;
    const taken = ranked.length <= MOST_PICKS && label.kind === 'keyword' ? ranked : ranked.slice(0, 1);
    for (const at of taken) asked.set(at, [...(asked.get(at) ?? []), label]);
  }
  return asked;
}

/** Up to three documents, best first, and the best of those that fell short. */
export function choose(candidates: readonly Candidate[], weights = WEIGHTS): { picks: Rated[]; runnerUp?: Rated } {
  const rated = candidates
    .map((candidate) => ({ ...candidate, fit: fitOf(candidate.evidence, weights) }))
    .sort((a, b) => b.fit - a.fit);
  const asked = rated.filter(({ labels }) => labels.length > 0).slice(0, MOST_PICKS);
  const odds = (fit = 0): number => fit / (1 - fit);
  const likely = rated.filter(
    ({ fit, evidence, isThin }) =>
      fit >= LEAST_FIT && (evidence.name > 0 || (!isThin && odds(fit) * OUTCLASSED >= odds(rated[0]?.fit))),
  );
  const chosen = [...new Set([...asked, ...likely])].slice(0, MOST_PICKS);
  return {
    picks: rated.filter((each) => chosen.includes(each)),
    runnerUp: rated.find((each) => !chosen.includes(each)),
  };
}

function fitOf(evidence: Evidence, weights: Weights): number {
  const logit = SIGNS.reduce((total, sign) => total + evidence[sign] * weights[sign], weights.base);
  return 1 / (1 + Math.exp(-logit));
}
