// Fits the ranking's weights on the tuning sets, and prints them with what each sign earns.
import { Library } from '../../../packages/provider-context-dir-index/src/documents/library.js';
import {
  type Candidate,
  choose,
  findCandidates,
  MODELS,
  type Model,
} from '../../../packages/provider-context-dir-index/src/ranking/select.js';
import { type Case, type Corpus, loadCorpora, type Role } from './corpora.js';
import { withLines } from './lines.js';
import { percentages, qualityOf } from './quality.js';
import { regress } from './regression.js';

type Kind = keyof typeof MODELS;
type Example = Case & { role: Role; candidates: Candidate[] };

/** Their lines are as long as the skill asks, so they count double for described documents. */
const IN_FULL: Role[] = ['full lines', 'yardstick'];
const FITTED_ON: Role[] = [...IN_FULL, 'tuned on', 'translated'];
/** A candidate that is further behind is never picked, and teaches nothing. */
const LEAST_LEAD = -5;
const ACCEPTABLE = 0.6;

async function examplesIn(dir: string, { cases, role }: Corpus): Promise<Example[]> {
  const shelf = await new Library(dir, ['.']).look();
  const documents = await shelf.index(await shelf.read(() => false), () => false);
  const examples: Example[] = [];
  for (const each of cases) {
    examples.push({ ...each, role, candidates: await findCandidates(documents, each.prompt) });
  }
  return examples;
}

/** A false pick where nothing is needed counts double. */
function fit(kind: Kind, signs: readonly string[], examples: readonly Example[]): Model {
  const isDescribed = kind === 'described';
  const rows = examples.flatMap(({ candidates, relevant, acceptable, role }) =>
    candidates
      .filter(({ document }) => document.profile.isDescribed === isDescribed)
      .filter(({ evidence }) => evidence.lead > LEAST_LEAD)
      .map(({ document: { path }, evidence }) => {
        const values = new Map(Object.entries(evidence));
        return {
          inputs: [1, ...signs.map((sign) => values.get(sign) ?? 0)],
          target: relevant.includes(path) ? 1 : ACCEPTABLE * Number(acceptable.includes(path)),
          weight: (relevant.length > 0 ? 1 : 2) * (isDescribed && IN_FULL.includes(role) ? 2 : 1),
        };
      }),
  );
  const [base = 0, ...fitted] = regress(rows).map((weight) => Number(weight.toFixed(2)));
  const { weights, leastFit } = MODELS[kind];
  const bySign = Object.fromEntries(signs.map((sign, at) => [sign, fitted[at]]));
  return { base, weights: { ...bySign, bulk: weights.bulk }, leastFit };
}

function report(kind: Kind, examples: readonly Example[]): void {
  const qualityWith = (model: Model): string => {
    const answers = examples.map((each) => {
      const { picks } = choose(each.candidates, { ...MODELS, [kind]: model });
      return { ...each, picked: picks.map(({ document }) => document.path) };
    });
    return percentages(qualityOf(answers));
  };
  const signs = Object.keys(MODELS[kind].weights).filter((sign) => sign !== 'bulk');
  const model = fit(kind, signs, examples);
  console.log(kind, model, qualityWith(model));
  for (const left of signs) {
    const others = signs.filter((sign) => sign !== left);
    console.log(`  without ${left}: ${qualityWith(fit(kind, others, examples))}`);
  }
}

const plain: Example[] = [];
const described: Example[] = [];
for (const corpus of FITTED_ON.flatMap(loadCorpora)) {
  plain.push(...(await examplesIn(corpus.dir, corpus)));
  if (!corpus.lines) continue;
  described.push(...(await withLines(corpus, corpus.lines, (dir) => examplesIn(dir, corpus))));
}
report('plain', plain);
report('described', described);
