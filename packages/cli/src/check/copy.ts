import type { ProviderContext } from '@prebrief/core';
import { type Copy, trackEdits } from '@prebrief/kit/edits';
import { MAX_TIMEOUT_MS } from '@prebrief/runtime';

/** Gives `use` a copy of the project's working tree, which is removed afterwards. */
export async function withCopyOfTree<T>(dir: string, base: string, use: (copy: Copy) => Promise<T>): Promise<T> {
  const releases: (() => unknown)[] = [];
  const { env } = process;
  const context: ProviderContext = {
    event: { name: 'Stop', sessionId: 'check', attended: false, continued: false, base },
    declaredOn: 'Stop',
    options: {},
    scope: 'project',
    cwd: dir,
    projectDir: dir,
    env,
    userEnv: env,
    budget: 0,
    signal: AbortSignal.timeout(MAX_TIMEOUT_MS),
    deadline: Date.now() + MAX_TIMEOUT_MS,
    state: { read: async () => ({}), increment: async () => 0 },
    holds: async () => false,
    async keep(_key, create, release) {
      const value = await create();
      releases.push(() => release?.(value));
      return value;
    },
  };
  try {
    const [tree] = (await trackEdits(context)).trees;
    if (!tree) throw new Error(`${dir} is in no working tree`);
    return await tree.withCopy('current', context, use);
  } finally {
    await Promise.all(releases.map((release) => release()));
  }
}
