import type { ProviderContext } from '@prebrief/core';
import { type Copy, type EditedTree, trackEdits } from '@prebrief/kit/edits';
import { MAX_TIMEOUT_MS, redactor } from '@prebrief/runtime';

/** Gives `use` the project's working tree, with all that differs from `base` as its edits. */
async function withTree<T>(
  dir: string,
  base: string,
  use: (tree: EditedTree, context: ProviderContext) => Promise<T>,
): Promise<T> {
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
    push: async () => {},
    permit: async () => ({ wrapper: [] }),
    redact: redactor(env),
    async keep(_key, create, release) {
      const value = await create();
      releases.push(() => release?.(value));
      return value;
    },
  };
  try {
    const [tree] = (await trackEdits(context)).trees;
    if (!tree) throw new Error(`${dir} is in no working tree`);
    return await use(tree, context);
  } finally {
    await Promise.all(releases.map((release) => release()));
  }
}

/** The absolute paths of the files that differ from a commit, untracked ones included. */
export const changedFiles = (dir: string, base: string): Promise<string[]> =>
  withTree(dir, base, async ({ edits }) => edits.map(({ file }) => file));

/** Gives `use` a copy of the project's working tree, which is removed afterwards. */
export const withCopyOfTree = <T>(dir: string, base: string, use: (copy: Copy) => Promise<T>): Promise<T> =>
  withTree(dir, base, (tree, context) => tree.withCopy('current', context, use));
