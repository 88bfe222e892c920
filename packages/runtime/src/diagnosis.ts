/** One line of `prebrief doctor`. Only a problem changes the exit code. */
export type Diagnosis = { level: 'ok'; message: string } | { level: 'note' | 'problem'; message: string; fix: string };

export const ok = (message: string): Diagnosis => ({ level: 'ok', message });
export const note = (message: string, fix: string): Diagnosis => ({ level: 'note', message, fix });
export const problem = (message: string, fix: string): Diagnosis => ({ level: 'problem', message, fix });

/** The findings, or the good news if none of them is a problem. */
export const orElse = (findings: Diagnosis[], good: string): Diagnosis[] =>
  findings.some(({ level }) => level === 'problem') ? findings : [ok(good), ...findings];

/** Messages of the runtime end with what to do. */
export function fromMessage(text: string, otherwise: string): Diagnosis {
  const split = text.search(
    /(?<=[.?] )(Did you mean|Run:|Known keys|Put|Move|Fix|Update|Build|Tell|Until you|Its default|A path)/,
  );
  return split < 0 ? problem(text, otherwise) : problem(text.slice(0, split).trim(), text.slice(split));
}
