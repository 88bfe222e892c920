import { createRequire } from 'node:module';
import { join } from 'node:path';
import { providerNameOf } from './names.js';

interface PnpApi {
  getDependencyTreeRoots(): object[];
  getPackageInformation(locator: object): { packageLocation: string; packageDependencies: Map<string, unknown> };
  resolveToUnqualified(name: string, issuer: string): string;
}

/** The provider packages that a project's workspaces list, with their folders, where Yarn keeps no `node_modules`. */
export function archivedPackages(projectDir: string): (readonly [packageName: string, dir: string])[] {
  if (!process.versions.pnp) return [];
  try {
    const yarn: PnpApi = createRequire(join(projectDir, 'package.json'))('pnpapi');
    return yarn.getDependencyTreeRoots().flatMap((workspace) => {
      const { packageLocation, packageDependencies } = yarn.getPackageInformation(workspace);
      const names = [...packageDependencies.keys()].filter(providerNameOf);
      return names.map((name) => [name, yarn.resolveToUnqualified(name, packageLocation)] as const);
    });
  } catch {
    // Yarn started this process, but for another project.
    return [];
  }
}
