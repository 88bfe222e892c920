import type { Case } from './cases.js';
import type { Session, Turn } from './edits/plan.js';
import type { ProviderName } from './product/session.js';
import type { Trial } from './product/trial.js';
import type { Project } from './projects/project.js';
import { type Expected, expectations, holdMisses, type Miss, missesOf, type TurnFacts } from './score.js';

/** One turn, scored. */
export interface Result {
  project: string;
  session: Session;
  turn: Turn;
  trial: Trial;
  expected: Map<ProviderName, Expected>;
  misses: Miss[];
  /** What changed in the repository that neither the edits nor the project's own commands change. */
  touched: string[];
  /** The file that holds the oracle's output of the tests. */
  record: string;
}

export const providersOf = ({ checkers }: Project): ProviderName[] =>
  checkers ? ['testRunner', 'diagnostics'] : ['testRunner'];

function changedBy({ changes }: Turn, { tests, data }: Project): TurnFacts['changed'] {
  if (changes.every(({ path }) => tests.test(path))) return 'tests';
  return changes.every(({ path }) => data?.test(path)) ? 'data' : 'code';
}

export function resultsOf(project: Project, { session, truths }: Case, trials: readonly Trial[]): Result[] {
  const ways = session.turns.map(({ via }) => via);
  const written = new Set(truths.flatMap((truth) => truth.written));
  return session.turns.map((turn, index) => {
    const trial = trials[index];
    const truth = truths[index + 1];
    if (!trial || !truth) throw new Error(`Turn ${index + 1} of session ${session.id} was not played.`);
    const expected = new Map<ProviderName, Expected>();
    const misses: Miss[] = [];
    for (const provider of providersOf(project)) {
      const states = truths.map(({ failures }) => failures[provider]);
      const own = expectations(states, ways)[index];
      if (!own) continue;
      expected.set(provider, own);
      misses.push(...missesOf(own, trial.verdicts[provider] ?? [], provider === 'testRunner'));
    }
    const failed = Object.values(trial.verdicts)
      .flat()
      .some(({ outcome }) => outcome === 'failed');
    const facts = { via: turn.via, changed: changedBy(turn, project), held: trial.held, failed };
    misses.push(...holdMisses([...expected.values()], facts));
    const touched = trial.changed.filter((path) => !written.has(path));
    return { project: project.name, session, turn, trial, expected, misses, touched, record: truth.record };
  });
}
