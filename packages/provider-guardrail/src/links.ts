import { readlinkSync } from 'node:fs';
import { isAbsolute, join, parse, resolve, sep } from 'node:path';

/** The system's own limit, after which it takes the links for a loop. */
const MAX_LINKS = 40;

const stepsOf = (path: string): string[] => path.slice(parse(path).root.length).split(sep === '/' ? '/' : /[\\/]/);

function targetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where a write to an absolute path lands. Unlike `realpath`, it also follows a link to a file that is not there yet. */
export function followLinks(path: string): string {
  let reached = parse(path).root;
  let links = 0;
  const left = stepsOf(path).reverse();
  for (let step = left.pop(); step !== undefined; step = left.pop()) {
    const next = join(reached, step);
    const target = links < MAX_LINKS ? targetOf(next) : undefined;
    if (target === undefined) reached = next;
    else {
      links++;
      if (isAbsolute(target)) reached = parse(target).root;
      left.push(...stepsOf(target).reverse());
    }
  }
  return reached;
}

/** A path as written and as followed. A tool may drop `..` before it follows links, and the system does so after. */
export const namesOf = (path: string): string[] => [
  ...new Set([resolve(path), followLinks(resolve(path)), followLinks(path)]),
];
