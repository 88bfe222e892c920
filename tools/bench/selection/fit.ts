// Prints the weights for described documents, and how corpora fare with weights fitted on the others alone.
import { Library } from '../../../packages/provider-context-dir-index/src/library.js';
import { type Candidate, choose, findCandidates } from '../../../packages/provider-context-dir-index/src/select.js';
import { DESCRIBED, type Model, SIGNS } from '../../../packages/provider-context-dir-index/src/weights.js';
import { type Case, type Lines, loadCorpora } from './corpora.js';
import { withLines } from './lines.js';
import { type Answer, percentages, qualityOf } from './quality.js';

type Example = Case & { corpus: string; variant: string; candidates: Candidate[] };

/** No corpus has a document large enough to fit `bulk` on. */
const FITTED = SIGNS.filter((sign) => sign in DESCRIBED.weights && sign !== 'bulk');
const RIDGE = 0.5;
const ROUNDS = 300;
/** Further behind, a candidate is never picked and teaches nothing. */
const LEAST_LEAD = -5;

/** Real folders are also described in fewer words, or only in part. */
const VARIANTS: Record<string, (lines: [string, Lines[string]][]) => [string, Lines[string]][]> = {
  whole: (lines) => lines,
  short: (lines) =>
    lines.map(([name, { readWhen, keywords }]) => [
      name,
      { readWhen: readWhen.split('; ').slice(0, 2).join('; '), keywords: keywords.slice(0, 5) },
    ]),
  half: (lines) => lines.filter((_, at) => at % 2 === 0),
};

/** Logistic regression by coordinate descent. A false pick where nothing is needed counts double. */
function fit(examples: readonly Example[], from: Model): Model {
  const weights = [from.base, ...FITTED.map((sign) => from.weights[sign] ?? 0)];
  const rows = examples.flatMap(({ candidates, relevant, acceptable, variant }) =>
    candidates
      .filter(({ document, evidence }) => document.profile.isDescribed && evidence.lead > LEAST_LEAD)
      .map(({ document, evidence }) => {
        const inputs = [1, ...FITTED.map((sign) => evidence[sign])];
        return {
          inputs,
          target: relevant.includes(document.path) ? 1 : acceptable.includes(document.path) ? 0.6 : 0,
          weight: (relevant.length > 0 ? 1 : 2) * (variant === 'whole' ? 1 : 0.4),
          logit: inputs.reduce((total, input, at) => total + input * (weights[at] ?? 0), 0),
        };
      }),
  );
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, value] of weights.entries()) {
      let slope = -RIDGE * value;
      let curve = RIDGE;
      for (const { inputs, target, weight, logit } of rows) {
        const chance = 1 / (1 + Math.exp(-logit));
        slope += weight * (target - chance) * (inputs[at] ?? 0);
        curve += weight * chance * (1 - chance) * (inputs[at] ?? 0) ** 2;
      }
      const step = Math.max(-0.5, Math.min(0.5, slope / curve));
      weights[at] = value + step;
      for (const row of rows) row.logit += step * (row.inputs[at] ?? 0);
    }
  }
  const [base = 0, ...rest] = weights.map((weight) => Number(weight.toFixed(2)));
  return {
    ...from,
    base,
    weights: { ...from.weights, ...Object.fromEntries(FITTED.map((sign, at) => [sign, rest[at]])) },
  };
}

const examples: Example[] = [];
for (const corpus of [...loadCorpora('tuned on'), ...loadCorpora('translated')]) {
  for (const [variant, vary] of corpus.lines ? Object.entries(VARIANTS) : []) {
    await withLines(corpus, Object.fromEntries(vary(Object.entries(corpus.lines ?? {}))), async (dir) => {
      const shelf = await new Library(dir, ['.']).look();
      const documents = await shelf.index(await shelf.read(() => false), () => false);
      for (const each of corpus.cases) {
        const candidates = await findCandidates(documents, each.prompt);
        examples.push({ ...each, corpus: corpus.name, variant, candidates });
      }
    });
  }
}

const FOLDS = 4;
const UNFITTED: Model = { ...DESCRIBED, base: 0, weights: { bulk: DESCRIBED.weights.bulk } };
const names = [...new Set(examples.map(({ corpus }) => corpus))];
const answers: (Answer & Example)[] = [];
for (let fold = 0; fold < FOLDS; fold++) {
  const isLeftOut = ({ corpus }: Example): boolean => names.indexOf(corpus) % FOLDS === fold;
  const model = fit(
    examples.filter((each) => !isLeftOut(each)),
    UNFITTED,
  );
  for (const each of examples.filter(isLeftOut)) {
    answers.push({ ...each, picked: choose(each.candidates, model).picks.map(({ document }) => document.path) });
  }
}
for (const variant of Object.keys(VARIANTS)) {
  const quality = qualityOf(answers.filter((each) => each.variant === variant));
  console.log(`Lines ${variant}, with the other corpora's weights: ${percentages(quality)}`);
}
console.log(fit(examples, UNFITTED));
