import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { Finding } from '@prebrief/core';
import { installedAt, packageManagerOf, readManifest } from '@prebrief/kit/packages';
import { ancestors, isInside, isStale, realPath } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import { globSync } from 'tinyglobby';
import { has, shownPath } from '../paths.js';

const RUNNER_SETTINGS = /^(?:vite|vitest|jest)\.(?:config|workspace|shared|preset)\./;

export interface Package {
  dir: string;
  name: string;
  /** Its entry points that a build makes. */
  built: string[];
  /** The folders that hold those. */
  outputs: string[];
}

/** The files that an `exports` map gives at run time. */
function targetsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  const entries = typeof value === 'object' && value ? Object.entries(value) : [];
  return entries.flatMap(([key, each]) => (key === 'types' ? [] : targetsIn(each)));
}

/** The JavaScript packages of a working tree, and how they get at one another's code. */
export class Workspace {
  readonly packages: readonly Package[];
  readonly #byDir: ReadonlyMap<string, Package | undefined>;
  readonly #owners = new Map<string, Package | undefined>();
  readonly #byName: ReadonlyMap<string, Package>;

  /** `files` are those that are not ignored. */
  constructor(
    readonly root: string,
    readonly files: readonly string[],
  ) {
    const folders = new Set(files.map(dirname));
    this.packages = files
      .filter((file) => basename(file) === 'package.json')
      .flatMap((file) => {
        const dir = dirname(file);
        const { name, main, exports, scripts } = readManifest(dir);
        // One without a name only sets the module type of its folder.
        if (!name && dir !== root && Object.keys(scripts).length === 0) return [];
        const outputOf = (target: string): string => join(dir, relative(dir, target).split(sep)[0] ?? '');
        const isOutput = (folder: string): boolean =>
          /^(?:dist|build|out)$/.test(basename(folder))
            ? Boolean(scripts.build) || !folders.has(folder)
            : !files.some((each) => each.startsWith(folder));
        const targets = targetsIn(exports ?? (typeof main === 'string' ? main : undefined))
          .map((target) => resolve(dir, target))
          .filter((target) => dirname(target) !== dir);
        const outputs = [...new Set(targets.map(outputOf))].filter(isOutput);
        return {
          dir,
          name,
          outputs,
          built: targets.filter((target) => outputs.includes(outputOf(target)) && !target.includes('*')),
        };
      });
    this.#byDir = new Map(this.packages.map((each) => [each.dir, each]));
    this.#byName = new Map(this.packages.map((each) => [each.name, each]));
  }

  packageOf(file: string): Package | undefined {
    const dir = dirname(file);
    if (!this.#owners.has(dir))
      this.#owners.set(dir, this.#byDir.get(ancestors(dir).find((each) => this.#byDir.has(each)) ?? ''));
    return this.#owners.get(dir);
  }

  packageNamed(name: string): Package | undefined {
    return name ? this.#byName.get(name) : undefined;
  }

  /** The package in `dir`, after the members that it depends on, each after its own. */
  inBuildOrder(dir: string, seen: Set<string> = new Set()): Package[] {
    if (seen.has(dir)) return [];
    seen.add(dir);
    const { dependencies, devDependencies, workspaces } = readManifest(dir);
    const named = Object.keys({ ...dependencies, ...devDependencies }).flatMap((name) => this.packageNamed(name) ?? []);
    const needed = dir === this.root && (workspaces || has(dir, 'pnpm-workspace.yaml')) ? this.packages : named;
    return [...needed.flatMap((each) => this.inBuildOrder(each.dir, seen)), ...[this.#byDir.get(dir) ?? []].flat()];
  }

  /** Whether the runner in `dir` is set to take a package's sources in place of what is installed under its name. */
  usesSources(dir: string, { name, outputs, dir: home }: Package): boolean {
    const dirs = ancestors(dir, this.root).filter(existsSync);
    const configs = dirs.flatMap((each) =>
      readdirSync(each).flatMap((file) => (RUNNER_SETTINGS.test(file) ? join(each, file) : [])),
    );
    const text = [...configs.map(readText), ...dirs.map((each) => JSON.stringify(readManifest(each).jest ?? ''))].join(
      '\n',
    );
    const settings = text.replace(/^import .*|require\([^)]*\)/gm, '').replaceAll('\\', '');
    const isNamedIn = (some: string): boolean =>
      [name, ...['(', '*', '$', '.'].map((sign) => name.replace(/\/.*/, () => `/${sign}`))].some((each) =>
        new RegExp(`["'\`^]${each.replace(/\W/g, '\\$&')}(?![\\w-])`).test(some),
      );
    const paths = dirs.flatMap((each) =>
      ['tsconfig.json', 'tsconfig.base.json'].map(
        (file) => /"paths"\s*:\s*\{[^}]*/.exec(readText(join(each, file)))?.[0] ?? '',
      ),
    );
    const [aliases, followsPaths] = [
      /alias|moduleNameMapper/.test(settings),
      /ts-?config-?paths|pathsToModuleNameMapper|nxViteTsPaths|@nx\/jest/i.test(text),
    ];
    const hasSourceExport = targetsIn(readManifest(home).exports).some((target) => /^\.\/src\//.test(target));
    // Aliases may be computed. Without any output the tests can't pass on an old one, so they are simply tried.
    const isWorthTrying = (aliases || followsPaths) && !outputs.some(existsSync);
    return (
      (aliases && isNamedIn(settings)) ||
      (followsPaths && isNamedIn(paths.join())) ||
      (/conditions/i.test(settings) && hasSourceExport) ||
      isWorthTrying
    );
  }

  /** Why code in `dir` that imports a package would not get this tree's copy of it. */
  misdirected(dir: string, used: Package): Finding | undefined {
    const link = dir === used.dir ? undefined : installedAt(used.name, dir);
    if (!link || isInside(this.root, realPath(link))) return undefined;
    return {
      message: `${used.name} resolves to ${realPath(link)}, outside this working tree.`,
      fix: `Install the dependencies in ${this.root}.`,
    };
  }

  /** Why a package's build output doesn't hold these edits, or is not there. */
  unbuilt(used: Package, edited: readonly string[]): Finding | undefined {
    if (used.outputs.length === 0) return undefined;
    const isMissing =
      !used.outputs.some(existsSync) ||
      (used.built.length > 0 && !used.built.some((file) => existsSync(file) || existsSync(`${file}.js`)));
    const sources = edited.filter(
      (file) => basename(file) !== 'package.json' && !used.outputs.some((output) => isInside(output, file)),
    );
    const made =
      sources.length === 0
        ? []
        : globSync([...used.outputs.map((output) => `${basename(output)}/**`), '*.tsbuildinfo'], {
            cwd: used.dir,
            absolute: true,
          });
    if (!isMissing && !isStale(made, sources)) return undefined;
    const builder = ancestors(used.dir, this.root).find((dir) => readManifest(dir).scripts.build);
    const where = builder === this.root ? "the project's root" : shownPath(this.root, builder ?? used.dir);
    return {
      code: 'tests-not-built',
      message: `The tests use ${shownPath(this.root, used.outputs[0] ?? '')}, which is ${isMissing ? 'not built' : 'older than the edits'}.`,
      fix: builder ? `Run \`${packageManagerOf(used.dir, this.root)} run build\` in ${where}.` : `Build ${where}.`,
    };
  }
}
