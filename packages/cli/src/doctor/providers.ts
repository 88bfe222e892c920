import type { Finding } from '@prebrief/core';
import { countOf } from '@prebrief/kit/text';
import {
  asFinding,
  type Diagnosis,
  type Entry,
  faultProblem,
  ok,
  type Prepared,
  problemOf,
  SAFE,
} from '@prebrief/runtime';
import { areAlike, type Inspected, isCommand } from '../providers/prerequisites.js';
import { isPresetRule } from '../settings/groups.js';
import type { Project } from '../settings/project.js';

/** An entry's name, with the shared file that declares it if there is one. */
export const nameOf = ({ name, shared, file }: Entry): string =>
  shared ? `${name} (from ${file})` : name;

export function diagnosisOf(entry: Entry, finding: Finding): Diagnosis {
  const { code = 'provider-unready', message, fix, works } = finding;
  const provider = nameOf(entry);
  if (isCommand(finding)) return ok(`${provider}: ${message} ${fix}`.trim());
  const problem = problemOf('provider-unready', { provider, message, fix });
  return { ...problem, code, level: works === 'fully' ? 'note' : 'problem' };
}

/** Each entry's package, options and prerequisites. */
export function checkProviders(
  { cli }: Project,
  prepared: readonly Prepared[],
  inspected: readonly Inspected[],
  namesRules: boolean,
): Diagnosis[] {
  const ready = new Set(prepared.map(({ entry }) => entry.name));
  const diagnoses = prepared.flatMap(({ entry, provider, fault }) => {
    const said = inspected.find((each) => areAlike(each.entry, entry));
    const findings = said && !fault ? [...said.commands, ...said.lacks] : [];
    const found = findings.map((each) => diagnosisOf(entry, each));
    // What is wrong with a broken file is said under the settings.
    if (fault && !entry.brokenFile) {
      // A provider that didn't load has the same problem in each of its entries.
      const subject = nameOf(provider ? entry : { ...entry, name: entry.provider });
      const problem = faultProblem(subject, fault);
      if (problem.line === problem.message)
        problem.fix += ` Or remove it with: ${cli} remove ${entry.provider} --scope ${entry.scope}`;
      found.push(asFinding(problem));
    }
    if (fault || found.some(({ level }) => level === 'problem')) ready.delete(entry.name);
    return found;
  });
  const rules = prepared.filter(
    ({ entry }) => !namesRules && isPresetRule(entry) && ready.has(entry.name),
  );
  for (const { entry } of rules) ready.delete(entry.name);
  if (rules.length > 0) ready.add(`${countOf(rules.length, 'rule')} of ${SAFE}`);
  return ready.size > 0 ? [ok(`Ready: ${[...ready].join(', ')}.`), ...diagnoses] : diagnoses;
}
