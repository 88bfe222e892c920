// Prints the weights for the provider's select.ts, and how each corpus fares with weights fitted on the others alone.
import { Library } from '../../../packages/provider-context-dir-index/src/library.js';
import {
  type Candidate,
  choose,
  findCandidates,
  SIGNS,
  WEIGHTS,
  type Weights,
} from '../../../packages/provider-context-dir-index/src/select.js';
import { type Case, loadCorpora } from './corpora.js';
import { type Answer, qualityOf } from './quality.js';

type Example = Case & { corpus: string; candidates: Candidate[] };

const NAMES = ['base', ...SIGNS] as const;
const RIDGE = 0.3;

/** Logistic regression by coordinate descent. A false pick where nothing is needed counts double. */
function fit(examples: readonly Example[]): Weights {
  const rows = examples.flatMap(({ candidates, relevant, acceptable }) =>
    candidates.map(({ document, evidence }) => ({
      inputs: { base: 1, ...evidence },
      target: relevant.includes(document.path) ? 1 : acceptable.includes(document.path) ? 0.6 : 0,
      weight: relevant.length > 0 ? 1 : 2,
      logit: 0,
    })),
  );
  const weights = { ...WEIGHTS };
  for (const name of NAMES) weights[name] = 0;
  for (let round = 0; round < 300; round++) {
    for (const name of NAMES) {
      let slope = -RIDGE * weights[name];
      let curve = RIDGE;
      for (const { inputs, target, weight, logit } of rows) {
        const chance = 1 / (1 + Math.exp(-logit));
        slope += weight * (target - chance) * inputs[name];
        curve += weight * chance * (1 - chance) * inputs[name] ** 2;
      }
      const step = Math.max(-0.5, Math.min(0.5, slope / curve));
      weights[name] += step;
      for (const row of rows) row.logit += step * row.inputs[name];
    }
  }
  return weights;
}

const corpora = loadCorpora('tuned on');
const examples: Example[] = [];
for (const { name, dir, cases } of corpora) {
  const documents = await (await new Library(dir, ['.']).look()).read('profile', () => false);
  for (const each of cases) {
    examples.push({ ...each, corpus: name, candidates: await findCandidates(documents, each.prompt) });
  }
}

const percentages = (answers: readonly Answer[]): string =>
  Object.entries(qualityOf(answers))
    .map(([measure, value]) => `${measure} ${Math.round(value * 100)}%`)
    .join(', ');
const all = corpora.flatMap(({ name }) => {
  const weights = fit(examples.filter(({ corpus }) => corpus !== name));
  const answers = examples
    .filter(({ corpus }) => corpus === name)
    .map((each) => ({ ...each, picked: choose(each.candidates, weights).picks.map(({ document }) => document.path) }));
  console.log(`${name}: ${percentages(answers)}`);
  return answers;
});
console.log(`All, each with the others' weights: ${percentages(all)}`);
console.log(
  Object.entries(fit(examples))
    .map(([name, weight]) => `${name}: ${weight.toFixed(2)}`)
    .join(', '),
);
