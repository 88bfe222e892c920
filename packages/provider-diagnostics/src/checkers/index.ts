import type { Tool } from '@prebrief/kit/edits';
import { packageManagerOf, readManifest } from '@prebrief/kit/packages';

const packageScripts: Tool = {
  name: 'package scripts',
  find({ dir, root }) {
    const { scripts } = readManifest(dir);
    const run = `${packageManagerOf(dir, root)} run`;
    return [
      ...(scripts.typecheck ? [{ line: `${run} typecheck`, kind: 'type' } as const] : []),
      ...(scripts.lint ? [{ line: `${run} lint`, kind: 'lint', mayRewrite: true } as const] : []),
    ];
  },
};

export const CHECKERS: readonly Tool[] = [packageScripts];
