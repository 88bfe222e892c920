import { matcherFindings } from '@prebrief/claude-code';
import { faultProblem, messageOf, type Prepared, type SettingsStore, within } from '@prebrief/runtime';
import type { Project } from '../../project/project.js';
import { fieldsOf, objectOr } from '../fields.js';
import { secretKeys, WHERE_TOKENS_GO } from '../secrets.js';
import { fromMessage, note, ok, orElse, problem, type Verdict } from './verdict.js';

const CHECK_MS = 20_000;

export function checkSettings(project: Project, store: SettingsStore): Verdict[] {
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
  findings.push(...matcherFindings(entries).map(({ message, fix }) => problem(message, fix)));
  if (entries.length + problems.length === 0)
    return [...findings, note('No provider is declared.', `Run: ${project.cli}`)];
  return orElse(findings, `${entries.length} ${entries.length === 1 ? 'entry' : 'entries'}, all readable.`);
}

async function checkEntry(
  project: Project,
  store: SettingsStore,
  { entry, provider, fault }: Prepared,
): Promise<Verdict[]> {
  const remove = `remove it with: ${project.cli} remove ${entry.provider} --scope ${entry.scope}`;
  if (fault)
    return [fromMessage(faultProblem(entry.provider, fault).message, `Correct it in ${entry.file}, or ${remove}`)];
  // Claude Code gives its hooks the variables of the settings, too.
  const fromSettings = store.files.flatMap(({ value }) => Object.entries(objectOr(value.env)));
  const env = {
    ...process.env,
    ...Object.fromEntries(fromSettings.map(([name, value]) => [name, String(value)])),
    CLAUDE_PROJECT_DIR: project.dir,
  };
  const { options, scope } = entry;
  const call = { options, scope, env, userEnv: store.userEnv(env), cwd: project.dir, projectDir: project.dir };
  try {
    const findings = await within(CHECK_MS + 2000, provider.check({ ...call, deadline: Date.now() + CHECK_MS }), () => {
      throw new Error(`it took over ${CHECK_MS / 1000} seconds`);
    });
    return findings.map(({ message, fix }) => problem(`${entry.provider}: ${message}`, String(fix)));
  } catch (error) {
    return [
      problem(
        `${entry.provider} could not check its prerequisites: ${messageOf(error)}`,
        `Tell its author, or ${remove}`,
      ),
    ];
  }
}

/** Each provider's package, options and prerequisites. */
export async function checkProviders(
  project: Project,
  store: SettingsStore,
  prepared: readonly Prepared[],
): Promise<Verdict[]> {
  const results = await Promise.all(prepared.map((each) => checkEntry(project, store, each)));
  const troubled = new Set(prepared.flatMap(({ entry }, index) => (results[index]?.length ? entry.provider : [])));
  const ready = [...new Set(prepared.map(({ entry }) => entry.provider))].filter((name) => !troubled.has(name));
  return [...(ready.length > 0 ? [ok(`Ready: ${ready.join(', ')}.`)] : []), ...results.flat()];
}
