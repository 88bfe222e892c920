import { basename, join, relative } from 'node:path';
import type { Finding } from '@prebrief/core';
import { languageOf, looksLikeTest } from '../kinds.js';
import { ANYTHING, type Imports, indexImporters } from './importers.js';
import { javascriptImports, packageName } from './javascript.js';
import { pythonImports } from './python.js';
import type { Workspace } from './workspace.js';

/** What a change can break. */
export interface Reach {
  /** The changed file, and all that import or name it, however indirectly. */
  files: Set<string>;
  /** Why tests that depend on it would not see it. */
  obstacles: Finding[];
}

/** Who uses what among the JavaScript and Python files of a working tree, across its packages. */
export class ImportGraph {
  readonly #indexes: { imports: Imports; askers: Map<string, string[]> }[];
  readonly #obstacles = new Map<string, Finding | undefined>();

  /** `buildsFirst` says whether the tests of a folder are run by a script that builds. */
  constructor(
    private readonly workspace: Workspace,
    private readonly buildsFirst: (dir: string) => boolean,
  ) {
    const languages = [javascriptImports(workspace), pythonImports(workspace.root)];
    this.#indexes = languages.map((imports) => ({ imports, askers: indexImporters(workspace.files, imports) }));
  }

  /** `changed` need not exist any more. */
  reachOf(changed: string): Reach {
    const obstacles = new Set<Finding>();
    const ofSnapshot = changed.endsWith('.snap') ? [join(changed, '../..', basename(changed, '.snap'))] : [];
    const files = this.#closure([changed, ...ofSnapshot], (name, importer) => {
      const obstacle = this.#obstacle(changed, name, importer);
      if (obstacle && this.#tests([importer]).length > 0) obstacles.add(obstacle);
      return !obstacle;
    });
    return { files, obstacles: [...obstacles] };
  }

  /** The tests that may use any code, because something that they import starts programs or computes its imports. */
  opaqueTests(): string[] {
    return this.#tests(this.#indexes.flatMap(({ askers }) => askers.get(ANYTHING) ?? []));
  }

  /** Whether a test of the package in `dir` imports that package as others would. */
  testsAsPackage(dir: string): boolean {
    const importers = this.#indexes.flatMap(({ askers }) => askers.get(packageName(dir)) ?? []);
    return this.#tests(importers.filter((file) => this.workspace.packageOf(file)?.dir === dir)).some(
      (file) => this.workspace.packageOf(file)?.dir === dir,
    );
  }

  #tests(from: readonly string[]): string[] {
    return [...this.#closure(from, () => true)].filter((file) => looksLikeTest(relative(this.workspace.root, file)));
  }

  #closure(from: readonly string[], follows: (name: string, importer: string) => boolean): Set<string> {
    const files = new Set(from);
    for (const { imports, askers } of this.#indexes) {
      const asked = new Set<string>();
      for (const file of files) {
        if (languageOf(file) && !imports.isSource(file) && !from.includes(file)) continue;
        for (const name of imports.answersTo(file).filter((each) => !asked.has(each))) {
          asked.add(name);
          for (const importer of askers.get(name) ?? []) if (follows(name, importer)) files.add(importer);
        }
      }
    }
    return files;
  }

  /** What keeps an importer of the changed file's package from seeing the change. */
  #obstacle(changed: string, name: string, importer: string): Finding | undefined {
    const { workspace } = this;
    const [used, user] = [workspace.packageOf(changed), workspace.packageOf(importer)?.dir ?? workspace.root];
    if (!used || name !== packageName(used.dir)) return undefined;
    const key = `${changed}\0${user}`;
    if (!this.#obstacles.has(key)) {
      const unbuilt = (): Finding | undefined =>
        this.buildsFirst(user) ? undefined : workspace.unbuilt(used, [changed]);
      this.#obstacles.set(
        key,
        workspace.usesSources(user, used) ? undefined : (workspace.misdirected(user, used) ?? unbuilt()),
      );
    }
    return this.#obstacles.get(key);
  }
}
