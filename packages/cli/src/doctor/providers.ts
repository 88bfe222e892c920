import type { Diagnosis } from '@prebrief/runtime';
import {
  faultProblem,
  fromMessage,
  messageOf,
  ok,
  type Prepared,
  problem,
  type SettingsStore,
  within,
} from '@prebrief/runtime';
import type { Project } from '../settings/project.js';

const CHECK_MS = 20_000;

async function checkEntry(
  project: Project,
  store: SettingsStore,
  { entry, provider, fault }: Prepared,
): Promise<Diagnosis[]> {
  const remove = `remove it with: ${project.cli} remove ${entry.provider} --scope ${entry.scope}`;
  if (fault)
    return [fromMessage(faultProblem(entry.provider, fault).message, `Correct it in ${entry.file}, or ${remove}`)];
  const env = project.hookEnv(store);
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
): Promise<Diagnosis[]> {
  const results = await Promise.all(prepared.map((each) => checkEntry(project, store, each)));
  const troubled = new Set(prepared.flatMap(({ entry }, index) => (results[index]?.length ? entry.provider : [])));
  const ready = [...new Set(prepared.map(({ entry }) => entry.provider))].filter((name) => !troubled.has(name));
  return [...(ready.length > 0 ? [ok(`Ready: ${ready.join(', ')}.`)] : []), ...results.flat()];
}
