import { basename, dirname, join, relative, resolve } from 'node:path';
import type { EditedTree } from '@prebrief/kit/edits';
import { installedAt, readManifest } from '@prebrief/kit/packages';
import { ancestors, realPath, relativePath, stampOf } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import { parse } from 'jsonc-parser';
import * as z from 'zod';

export const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
export const TSCONFIG =
  /[/\\][^/\\]*[jt]sconfig[^/\\]*\.json$|[/\\][^/\\]*(?:tsconfig|typescript-config)[/\\].*\.json$/;
const SPECIFIER = /(?:\b(?:from|import|require|path=|types=)\s*\(?|"extends"\s*:\s*\[?)\s*["']([^"'\n]+)["']/g;

const aliases = z.object({
  compilerOptions: z.object({
    baseUrl: z.string().optional(),
    paths: z.record(z.string(), z.array(z.string())).default({}),
  }),
});

const extending = z.object({ extends: z.union([z.string(), z.array(z.string())]) });

const stemOf = (path: string): string => path.replace(/(?:\.d)?\.(?:[cm]?[jt]sx?|json)$/, '');

/** Whether a package's users can be affected by one of its files. */
export const isShipped = (dir: string, file: string): boolean =>
  !/\.(?:test|spec|stories)\.|(?:^|\/)(?:__\w+__|tests?)\/|^[^/]*\.config\./.test(relativePath(dir, file));

/** The folder of the package that a folder belongs to. */
export const packageOf = (dir: string, root: string): string | undefined =>
  ancestors(dir, root).find((each) => readManifest(each).name);

function once<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, { value: T }>();
  return (key) => {
    const known = made.get(key) ?? { value: make(key) };
    made.set(key, known);
    return known.value;
  };
}

/** Who imports whom, read from the text. It may name too many files, which only costs time. */
export class Imports {
  readonly #read = new Map<string, { stamp: string; specifiers: string[] }>();

  /** `changed`, then the files that import them however indirectly, nearest first. */
  reach(changed: readonly string[], files: readonly string[], tree: EditedTree): string[] {
    const targetsOf = resolver(files, tree);
    const importers = new Map<string, string[]>();
    for (const file of files.filter((each) => SCRIPT.test(each) || TSCONFIG.test(each))) {
      for (const target of this.#specifiersOf(file).flatMap((specifier) => targetsOf(specifier, dirname(file)))) {
        if (!importers.get(target)?.push(file)) importers.set(target, [file]);
      }
    }
    const packageAt = once((dir) => packageOf(dir, tree.root));
    const reached = new Set(changed);
    for (const file of reached) {
      const [stem, home] = [stemOf(file), packageAt(dirname(file))];
      const isIndex = basename(stem) === 'index';
      for (const name of [stem, isIndex && dirname(stem), home && isShipped(home, file) && `package ${home}`]) {
        if (!name) continue;
        for (const importer of importers.get(name) ?? []) reached.add(importer);
        importers.delete(name);
      }
    }
    return [...reached];
  }

  #specifiersOf(file: string): string[] {
    const [stamp, known] = [stampOf(file), this.#read.get(file)];
    if (known?.stamp === stamp) return known.specifiers;
    const specifiers = [...new Set([...readText(file).matchAll(SPECIFIER)].map(([, specifier = '']) => specifier))];
    this.#read.set(file, { stamp, specifiers });
    return specifiers;
  }
}

/** What a specifier may stand for: paths without their endings, and the tree's own packages. */
function resolver(files: readonly string[], { root, mainRoot }: EditedTree): (name: string, dir: string) => string[] {
  const configs = files.filter((file) => TSCONFIG.test(file));
  const aliasesAt = once((dir) =>
    configs.flatMap((config) => {
      const options = dirname(config) === dir && aliases.safeParse(parse(readText(config))).data?.compilerOptions;
      if (!options) return [];
      const paths = { ...(options.baseUrl && { '*': ['*'] }), ...options.paths };
      return Object.entries(paths).map(([pattern, to]) => ({ pattern, to, base: resolve(dir, options.baseUrl ?? '') }));
    }),
  );
  // A package has the aliases of its own tsconfigs and of those that they extend, not all that lie above it.
  const aliasesAbove = once((dir) => {
    const folders = new Set(ancestors(dir, nearestPackage(dir)));
    for (const folder of folders) {
      const extended = configs.flatMap(
        (config) => (dirname(config) === folder && extending.safeParse(parse(readText(config))).data?.extends) || [],
      );
      for (const path of extended) if (path.startsWith('.')) folders.add(dirname(resolve(folder, path)));
    }
    return [...folders].flatMap(aliasesAt);
  });
  const linked = once((dir) => once((name) => installedAt(name, dir)));
  const nearestPackage = once((dir) => packageOf(dir, root) ?? root);
  // A worktree without packages of its own finds the main checkout's.
  const homesOf = once((link) =>
    [realPath(link)].flatMap((home) => [home, ...(mainRoot ? [join(root, relative(mainRoot, home))] : [])]),
  );
  return (specifier, dir) => {
    if (specifier.startsWith('.')) return [stemOf(resolve(dir, specifier))];
    const aliased = aliasesAbove(dir).flatMap(({ pattern, to, base }) => {
      const [start = '', end] = pattern.split('*');
      if (end === undefined ? specifier !== start : !specifier.startsWith(start)) return [];
      return to.map((path) => stemOf(resolve(base, path.replace('*', specifier.slice(start.length)))));
    });
    if (specifier.startsWith('#')) return [...aliased, `package ${nearestPackage(dir)}`];
    const link = linked(nearestPackage(dir))(specifier.match(/^(?:@[^/]*\/)?[^/]*/)?.[0] ?? '');
    return [...aliased, ...(link ? homesOf(link) : []).map((home) => `package ${home}`)];
  };
}
