import type { Finding } from '@prebrief/core';
import { type Entry, type OpenProvider, within } from '@prebrief/runtime';
import type { Project } from './project.js';

const CHECK_MS = 20_000;

/** What a provider says that an entry lacks. Rejects if it doesn't say in time. */
export function prerequisitesOf(
  project: Project,
  provider: OpenProvider,
  { options, scope }: Pick<Entry, 'options' | 'scope'>,
): Promise<readonly Finding[]> {
  const store = project.onDisk();
  const env = project.hookEnv(store);
  const call = { options, scope, env, userEnv: store.userEnv(env), cwd: project.dir, projectDir: project.dir };
  return within(CHECK_MS + 2000, provider.check({ ...call, deadline: Date.now() + CHECK_MS }), () => {
    throw new Error(`it took over ${CHECK_MS / 1000} seconds`);
  });
}
