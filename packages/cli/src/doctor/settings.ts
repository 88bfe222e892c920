import { countOf } from '@prebrief/kit/text';
import {
  asFinding,
  type Diagnosis,
  type Entry,
  finding,
  note,
  ok,
  orElse,
  ProblemError,
  type SettingsFile,
  type SettingsStore,
} from '@prebrief/runtime';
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
