import type { Diagnosis } from '@prebrief/runtime';
import { fromMessage, messageOf, note, objectOr, orElse, problem, type SettingsStore } from '@prebrief/runtime';
import { fieldsOf } from '../settings/fields.js';
import type { Project } from '../settings/project.js';
import { secretKeys, WHERE_TOKENS_GO } from '../settings/secrets.js';

export function checkSettings(project: Project, store: SettingsStore): Diagnosis[] {
  const { entries, problems } = store.read();
  const findings = problems.map(({ message, detail }) => {
    const { file, path } = objectOr(detail);
    return path
      ? fromMessage(message, `Correct ${path} in ${file}.`)
      : problem(message, `Correct ${file}. Claude Code ignores it, too.`);
  });
  for (const { scope } of store.files) {
    try {
      project.draft.read(project.place(scope));
    } catch (error) {
      findings.push(problem(messageOf(error).split('. ')[0] ?? '', 'Make it a readable UTF-8 file.'));
    }
  }
  for (const entry of entries) {
    for (const key of secretKeys(fieldsOf(entry), process.env)) {
      findings.push(
        problem(
          `${entry.file}: ${entry.location}.${key} looks like a token or password.`,
          `Remove it. ${WHERE_TOKENS_GO}`,
        ),
      );
    }
  }
  findings.push(...project.host.lint(entries).map(({ message }) => fromMessage(message, '')));
  if (entries.length + problems.length === 0)
    return [...findings, note('No provider is declared.', `Run: ${project.cli}`)];
  return orElse(findings, `${entries.length} ${entries.length === 1 ? 'entry' : 'entries'}, all readable.`);
}
