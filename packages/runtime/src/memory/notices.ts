import { type Block, stamped } from '../pipeline/types.js';
import { type KnownProblem, problemJson } from '../problems/problem.js';

const MAX_REMEMBERED = 2000;
const MAX_WAITING = 20;
const MARKUP_ALLOWANCE = 60;
/** Times and process ids in a thrown error don't make it another problem. */
const LONG_NUMBER = /(?<![\w#-])\d[\d.:TZ-]{3,}/g;

const clip = (text: string): string => text.slice(0, 2000);

const clipped = (problem: KnownProblem): KnownProblem => ({
  ...problem,
  ...problemJson(problem, clip),
  line: clip(problem.line),
});

/** The problems that wait for an event which can carry them. They must already be redacted. */
export class Notices {
  readonly #told = new Set<string>();
  readonly #forUser: KnownProblem[] = [];
  readonly #forModel = new Set<KnownProblem>();

  /** Tells both audiences of each problem, unless this session already has. */
  add(problems: readonly KnownProblem[]): void {
    for (const problem of problems.map(clipped)) {
      const { line, detail } = problem;
      const key = detail?.outcome === 'failed' ? line.replace(LONG_NUMBER, '0') : line;
      if (this.#told.has(key) || this.#told.size >= MAX_REMEMBERED) continue;
      this.#told.add(key);
      this.#forUser.push(problem);
      if (this.#forModel.size < MAX_WAITING) this.#forModel.add(problem);
    }
  }

  /** Tells the user alone, and each time, as a host does of a plain hook's failure. */
  addForUser(problem: KnownProblem): void {
    if (this.#forUser.length < MAX_WAITING) this.#forUser.push(clipped(problem));
  }

  takeForUser(): KnownProblem[] {
    return this.#forUser.splice(0);
  }

  /** As many as fit whole in `room`, and at least one. The rest wait, and so are not cut short. */
  blocksForModel(room: number): Block[] {
    let used = 0;
    const due = [...this.#forModel].filter(({ line, detail }, index) => {
      used += JSON.stringify([line, detail]).length + MARKUP_ALLOWANCE;
      return index === 0 || used <= room;
    });
    return due.map((problem) =>
      stamped({
        type: 'prebrief_problem',
        label: 'Hook problem',
        priority: 'high',
        summary: problem.line,
        content: { message: problem.line, ...problem.detail },
        delivered: () => this.#forModel.delete(problem),
      }),
    );
  }
}
