import { events, startSession } from '@prebrief/testing';
import { type Corpus, loadCorpora, type Role } from './corpora.js';
import { builtProvider } from './provider.js';
import { type Answer, type Quality, qualityOf } from './quality.js';

export interface SelectionResult extends Quality {
  corpus: string;
  role: Role;
}

/** A row for each corpus, and after those of a role one named `all` over their prompts together. */
export async function measureSelection(roles: readonly Role[] = ['tuned on', 'held out']): Promise<SelectionResult[]> {
  const results: SelectionResult[] = [];
  for (const role of roles) {
    const all: Answer[] = [];
    for (const corpus of loadCorpora(role)) {
      const answers = await answer(corpus);
      results.push({ corpus: corpus.name, role, ...qualityOf(answers) });
      all.push(...answers);
    }
    results.push({ corpus: 'all', role, ...qualityOf(all) });
  }
  return results;
}

async function answer({ dir, cases }: Corpus): Promise<Answer[]> {
  const options = { dir: '.', timeoutMs: 60_000 };
  const session = startSession(await builtProvider(), { cwd: dir, on: ['UserPromptSubmit'], options });
  const answers: Answer[] = [];
  try {
    for (const each of cases) {
      // A file is named only once, so each prompt starts from an empty ledger.
      await session.send(events.sessionStart('clear'));
      const { blocks, outcome, user } = await session.send(events.prompt(each.prompt));
      if (outcome !== 'ok' && outcome !== 'empty') throw new Error(`"${each.prompt}" ended as ${outcome}: ${user}`);
      answers.push({ ...each, picked: blocks.flatMap(({ summary }) => summary ?? []) });
    }
  } finally {
    await session.close();
  }
  return answers;
}
