// What `doctor` finds of the entries: how the settings declare them, and whether they can run.

import type { Finding } from '@prebrief/core';
import { countOf } from '@prebrief/kit/text';
import {
  asFinding,
  type Diagnosis,
  type Entry,
  faultProblem,
  finding,
  note,
  ok,
  orElse,
  type Prepared,
  ProblemError,
  problemOf,
  SAFE,
  type SettingsFile,
  type SettingsStore,
} from '@prebrief/runtime';
import { areAlike, type Inspected, isCommand } from '../providers/prerequisites.js';
import { fieldsOf } from '../settings/fields.js';
import { isPresetRule } from '../settings/groups.js';
import type { Project } from '../settings/project.js';
import { secretKeys, WHERE_TOKENS_GO } from '../settings/secrets.js';

/** How the settings came by a shared file, and what became of its entries. */
function describeShared(
  { file, shared }: SettingsFile,
  entries: readonly Entry[],
  namesRules: boolean,
): Diagnosis {
  const own = entries.filter((entry) => entry.file === file || entry.overrides?.includes(file));
  const rules = namesRules ? [] : own.filter(isPresetRule);
  const names = own
    .filter((entry) => !rules.includes(entry))
    .map((entry) => {
      if (entry.enabled === false) return `${entry.name} (off)`;
      return entry.file === file ? entry.name : `${entry.name} (changed in ${entry.file})`;
    });
  if (rules.length > 0) names.unshift(countOf(rules.length, 'rule'));
  const list = [...new Set(names)].join(', ') || 'no entry of its own';
  return ok(`${file}, through ${shared?.via.join(' → ')}: ${list}.`);
}

export function checkSettings(
  project: Project,
  store: SettingsStore,
  namesRules: boolean,
): Diagnosis[] {
  const { entries, problems } = store.read();
  const findings = [...problems, ...project.host.lint(entries)].map(asFinding);
  try {
    project.files();
  } catch (error) {
    // A session can read some files that no command can edit. Invalid JSON is among `problems`.
    if (error instanceof ProblemError) findings.push(asFinding(error.problem));
  }
  for (const entry of entries) {
    for (const key of secretKeys(fieldsOf(entry))) {
      const path = `${entry.location}.${key}`;
      findings.push(
        finding('settings-hold-secret', { file: entry.file, path, advice: WHERE_TOKENS_GO }),
      );
    }
  }
  if (entries.length + problems.length === 0) return [...findings, note('settings-empty', project)];
  const sharedFiles = store.files
    .flatMap(({ extended = [] }) => extended)
    .filter(({ file }) => !entries.some((entry) => entry.file === file && entry.brokenFile));
  return [
    ...orElse(findings, `${countOf(entries.length, 'entry', 'entries')}, all readable.`),
    ...sharedFiles.map((file) => describeShared(file, entries, namesRules)),
  ];
}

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
