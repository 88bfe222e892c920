import type { Tool } from '@prebrief/kit/edits';
import { packageManagerOf, readManifest } from '@prebrief/kit/packages';

export const packageScript: Tool = {
  name: 'package script',
  find: ({ dir, root }) =>
    Boolean(readManifest(dir).scripts.test) && {
      line: `${packageManagerOf(dir, root)} test`,
      sources: /\.[cm]?[jt]sx?$/,
    },
};
