import { type Edit, earlierCandidates, planEdits, type Texts } from './edits/plan.js';
import { Oracle } from './oracle/oracle.js';
import type { Project } from './projects/project.js';

/** An edit, with the names of what the project's own command finds failing before and after it. */
export interface Case {
  edit: Edit;
  before: string[];
  after: string[];
  /** The file that holds the oracle's output after the edit. */
  record: string;
}

/** The project's cases for a seed: all, or those with the given ids. */
export async function casesOf(project: Project, texts: Texts, seed: number, ids: readonly number[]): Promise<Case[]> {
  const oracle = new Oracle(project);
  try {
    const failing = await oracle.firstFailing(earlierCandidates(project, texts, seed));
    const cases: Case[] = [];
    for (const edit of planEdits(project, texts, seed, failing)) {
      if (ids.length > 0 && !ids.includes(edit.id)) continue;
      const earlier = edit.earlier ? [edit.earlier.change] : [];
      const all = [...earlier, ...edit.changes];
      const [before, after] = [await oracle.failures(earlier), await oracle.failures(all)];
      cases.push({ edit, before, after, record: oracle.fileFor(all) });
    }
    return cases;
  } finally {
    oracle.close();
  }
}
