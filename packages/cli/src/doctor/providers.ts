import {
  asFinding,
  type Diagnosis,
  faultProblem,
  finding,
  messageOf,
  ok,
  type Prepared,
  problemOf,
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
  const remove = `${project.cli} remove ${entry.provider} --scope ${entry.scope}`;
  if (fault) {
    const problem = faultProblem(entry.provider, fault);
    const isGeneral = problem.line === problem.message;
    return [asFinding(isGeneral ? { ...problem, fix: `${problem.fix} Or remove it with: ${remove}` } : problem)];
  }
  const env = project.hookEnv(store);
  const { options, scope } = entry;
  const call = { options, scope, env, userEnv: store.userEnv(env), cwd: project.dir, projectDir: project.dir };
  try {
    const findings = await within(CHECK_MS + 2000, provider.check({ ...call, deadline: Date.now() + CHECK_MS }), () => {
      throw new Error(`it took over ${CHECK_MS / 1000} seconds`);
    });
    return findings.map(({ code, message, fix, optional }): Diagnosis => {
      const problem = problemOf('provider-unready', { provider: entry.provider, message, fix });
      return { ...problem, code: code ?? problem.code, level: optional ? 'note' : 'problem' };
    });
  } catch (error) {
    return [finding('provider-check-failed', { provider: entry.provider, cause: messageOf(error), remove })];
  }
}

/** Each provider's package, options and prerequisites. */
export async function checkProviders(
  project: Project,
  store: SettingsStore,
  prepared: readonly Prepared[],
): Promise<Diagnosis[]> {
  const results = await Promise.all(prepared.map((each) => checkEntry(project, store, each)));
  const troubled = new Set(
    prepared.flatMap(({ entry }, index) =>
      results[index]?.some(({ level }) => level === 'problem') ? entry.provider : [],
    ),
  );
  const ready = [...new Set(prepared.map(({ entry }) => entry.provider))].filter((name) => !troubled.has(name));
  return [...(ready.length > 0 ? [ok(`Ready: ${ready.join(', ')}.`)] : []), ...results.flat()];
}
