import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';

/** What a tsconfig lists, as absolute paths. */
export interface Project {
  files: readonly string[];
  references: readonly string[];
}

export const configsAbove = (file: string, root: string): string[] =>
  ancestors(dirname(file), root)
    .map((dir) => join(dir, 'tsconfig.json'))
    .filter((config) => existsSync(config));

/** The tsconfigs to check: for each file the nearest that lists it, and all that depend on those by `references`. */
export async function affectedProjects(
  files: readonly string[],
  root: string,
  describe: (config: string) => Project | Promise<Project>,
): Promise<string[]> {
  const projects = new Map<string, { files: Set<string>; references: string[] }>();
  const withReferences = async (start: string): Promise<string[]> => {
    const family = new Set([start]);
    for (const config of family) {
      if (!projects.has(config)) {
        const { files, references } = await describe(config);
        const configs = references.map((path) =>
          path.endsWith('.json') ? resolve(path) : join(path, 'tsconfig.json'),
        );
        projects.set(config, {
          files: new Set(files.map((file) => resolve(file))),
          references: configs.filter((each) => existsSync(each)),
        });
      }
      for (const reference of projects.get(config)?.references ?? []) family.add(reference);
    }
    return [...family];
  };

  const affected = new Set<string>();
  for (const file of files) {
    const families: string[][] = [];
    for (const config of configsAbove(file, root)) families.push(await withReferences(config));
    const owner = families.flat().find((config) => projects.get(config)?.files.has(file));
    // A deleted file, a configuration and a file that is only imported are listed nowhere.
    const guesses = /\.[cm]?jsx?$/.test(file) && existsSync(file) ? [] : (families[0] ?? []);
    for (const config of owner ? [owner] : guesses) affected.add(config);
  }
  for (const config of affected) {
    for (const [other, { references }] of projects) if (references.includes(config)) affected.add(other);
  }
  // A tsconfig that only gathers references has nothing to check.
  return [...affected].filter((config) => projects.get(config)?.files.size);
}
