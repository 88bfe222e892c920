import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Copy, EditedTree } from '@prebrief/kit/edits';
import type { Limits, Place } from './job.js';

const cacheIn = (scratch: string, root: string, name: string): string =>
  join(scratch, createHash('sha256').update(`${root}\0${name}`).digest('hex').slice(0, 16));

/** The working tree itself. Caches go into `scratch`. */
export function treePlace(tree: EditedTree, scratch: string, limits: Limits): Place {
  const cache = (name: string): string => cacheIn(scratch, tree.root, name);
  return {
    content: 'current',
    isCopy: false,
    limits,
    pathOf: (path) => path,
    inTree: (text) => text,
    cache,
    cacheFrom: async (dir) => cache(dir),
    aside: (use) => tree.withCopy('current', limits, (copy) => use(copyPlace(copy, 'current', scratch, limits))),
  };
}

export function copyPlace(copy: Copy, content: Place['content'], scratch: string, limits: Limits): Place {
  const place: Place = {
    content,
    isCopy: true,
    limits,
    pathOf: copy.pathOf,
    inTree: copy.inTree,
    cache: (name) => cacheIn(scratch, copy.root, name),
    cacheFrom: copy.cacheFrom,
    aside: (use) => use(place),
  };
  return place;
}
