import { join } from 'node:path';
import { slashed, stampOf } from '@prebrief/kit/paths';
import type { TestProject, Vitest } from 'vitest/node';

/** Who imports whom, as Vite resolves it. Unlike `vitest related`, it gets past a file that doesn't compile. */
export class ModuleGraph {
  private readonly stamps = new Map<string, string>();
  private readonly imports = new Map<TestProject, Map<string, readonly string[]>>();

  constructor(private readonly vitest: Vitest) {}

  /** Whether a file that tests import is gone, which changes how imports resolve. */
  lostFile(): boolean {
    return [...this.stamps].some(([file, stamp]) => stamp && !stampOf(file));
  }

  /** Drops what was compiled from files that have changed since, whoever changed them. */
  refresh(changed: readonly string[]): void {
    const loaded = this.vitest.projects.flatMap(({ vite }) =>
      Object.values<Pick<typeof vite, 'moduleGraph'> | (typeof vite.environments)['ssr']>(
        vite.environments ?? { vite },
      ).flatMap(({ moduleGraph }) => [...moduleGraph.fileToModulesMap.keys()]),
    );
    const outdated = [...new Set([...loaded, ...this.stamps.keys()])].filter(
      (file) => !file.includes('/node_modules/') && this.stamps.get(file) !== stampOf(file),
    );
    for (const file of [...changed, ...outdated]) {
      this.vitest.invalidateFile(file);
      this.stamps.delete(file);
      for (const known of this.imports.values()) known.delete(file);
    }
  }

  /** The changed files, and all that import them on a way from `roots`. */
  async affected(project: TestProject, roots: readonly string[], changed: readonly string[]): Promise<Set<string>> {
    const importers = new Map<string, string[]>(roots.map((root) => [root, []]));
    const visit = async (file: string): Promise<void> => {
      const found: string[] = [];
      for (const imported of await this.importsOf(project, file)) {
        const known = importers.get(imported);
        if (known) known.push(file);
        else {
          importers.set(imported, [file]);
          found.push(imported);
        }
      }
      await Promise.all(found.map(visit));
    };
    await Promise.all(roots.map(visit));
    const affected = new Set(changed);
    for (const file of affected) for (const importer of importers.get(file) ?? []) affected.add(importer);
    return affected;
  }

  private async importsOf(project: TestProject, file: string): Promise<readonly string[]> {
    const known = this.imports.get(project) ?? new Map<string, readonly string[]>();
    this.imports.set(project, known);
    const cached = known.get(file);
    if (cached) return cached;
    if (!this.stamps.has(file)) this.stamps.set(file, stampOf(file));
    const { vite, config } = project;
    const compiling = vite.environments?.ssr.transformRequest(file) ?? vite.transformRequest(file, { ssr: true });
    const compiled = await compiling.catch(() => undefined);
    const files = [...(compiled?.deps ?? []), ...(compiled?.dynamicDeps ?? [])]
      .map((url) => url.replace(/\?.*/, ''))
      .map((url) => (url.startsWith('/@fs/') ? url.replace(/^\/@fs(\/(?=\w:))?/, '') : slashed(join(config.root, url))))
      .filter((path) => !path.includes('/node_modules/') && stampOf(path));
    known.set(file, files);
    return files;
  }
}
