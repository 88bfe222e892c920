import type { Failure, Verdict } from '@prebrief/core';
import { relativePath } from '@prebrief/kit/paths';
import { clip, plural } from './feedback.js';
import type { Kind } from './job.js';
import { distinct, type Finding, type Judgement } from './judge.js';

const NOUNS: Record<Kind, string> = { types: 'type error', lint: 'lint finding' };
const MOST_OF_AN_AGE = 500;

const filesOf = (judgements: readonly Judgement[]): string[] => [
  ...new Set(judgements.flatMap(({ job }) => job.edits.map(({ file }) => file))),
];

/** One verdict for types and one for lint, as far as each was checked, and one for each reason that it wasn't. */
export function verdictsOf(all: readonly Judgement[], projectDir: string): Verdict[] {
  const failureOf = ({ file, line, rule, tool, age, message }: Finding): Failure => ({
    name: `${relativePath(projectDir, file)}:${line} ${rule ?? tool}`,
    age,
    message: clip(message, 600),
  });
  const judged = (['types', 'lint'] as const).flatMap((kind): Verdict | [] => {
    const judgements = all.filter(({ job, idle }) => job.kinds.includes(kind) && !idle);
    const findings = distinct(judgements.flatMap((each) => each.findings)).filter((each) => each.kind === kind);
    const ofAge = (age: Finding['age']): Finding[] => findings.filter((each) => each.age === age);
    const [fresh, unknown, older] = [ofAge('new'), ofAge('unknown'), ofAge('older')];
    const failures = [fresh, unknown, older].flatMap((each) => each.slice(0, MOST_OF_AN_AGE).map(failureOf));
    const common = { files: filesOf(judgements), failures };
    if (fresh.length > 0) return { outcome: 'failed', summary: plural(fresh.length, `new ${NOUNS[kind]}`), ...common };
    if (unknown.length > 0) {
      const why = judgements.find(({ doubt }) => doubt)?.doubt?.reason ?? 'an error that is now fixed hid the rest';
      const fix = `Look at ${failures[0]?.name}. The earlier content gave no answer: ${why}.`;
      return {
        outcome: 'not-checked',
        summary: `${plural(unknown.length, NOUNS[kind])} of unknown age`,
        fix,
        ...common,
      };
    }
    // "No new type errors" must hold for all that the edits reach.
    const isCutShort = (each: Judgement): unknown =>
      each.gap ??
      each.findings.some(
        (found) => found.hides && (found.age === 'new' || (found.kind === 'types' && kind === 'lint')),
      );
    if (judgements.length === 0 || judgements.some(isCutShort)) return [];
    return { outcome: 'passed', summary: `no new ${NOUNS[kind]}s`, ...common };
  });
  const reasons = new Map(all.flatMap(({ gap }) => (gap ? [[gap.reason, gap.fix] as const] : [])));
  const unjudged = [...reasons].map(([summary, fix]): Verdict => {
    const judgements = all.filter(({ gap }) => gap?.reason === summary);
    const listed = new Set(judged.flatMap(({ failures = [] }) => failures.map(({ name }) => name)));
    const failures = distinct(judgements.flatMap(({ findings }) => findings))
      .map(failureOf)
      .filter(({ name, age }) => age === 'older' && !listed.has(name));
    return {
      outcome: 'not-checked',
      summary,
      fix,
      files: filesOf(judgements),
      failures: failures.slice(0, MOST_OF_AN_AGE),
    };
  });
  return [...judged, ...unjudged];
}
