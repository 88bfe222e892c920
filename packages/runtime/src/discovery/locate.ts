import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { nearest } from '@prebrief/kit/text';
import satisfies from 'semver/functions/satisfies.js';
import { objectOr } from '../json.js';
import { type Fault, faultOf } from '../problems/fault.js';
import type { Scope } from '../settings/schema.js';
import { exportedFiles, manifestOf } from './manifest.js';
import { isPath, packagesFor } from './names.js';
import { type Installation, installedProviders, packageFolders } from './places.js';
import { sourcesOf } from './sources.js';

/** A provider's module on disk. */
export interface Located {
  file: string;
  /** The files whose change means that it must be loaded again. */
  watch: string[];
  work: Work;
}

/**
 * What decides where a provider runs. One of ours is `light` unless its manifest says, under
 * `prebrief.work`, that it runs the user's `scripts`, or is `heavy`: it may keep its thread busy
 * for long. Any other provider is `foreign`.
 */
export type Work = 'light' | 'scripts' | 'heavy' | 'foreign';

/** A package is looked for first as Node would from the folder `from`. */
export function locate(
  name: string,
  scope: Scope,
  installation: Installation,
  from?: string,
): Located {
  const isUntrusted = installation.isUntrusted?.();
  if (isUntrusted && isPath(name) && !isAbsolute(name)) throw faultOf('provider-untrusted', {});
  if (isPath(name)) return locateLocal(resolve(installation.projectDir, name), name, installation);
  const packages = packagesFor(name);
  const near = from ? packageFolders(packages, 'project', { projectDir: from, cliDir: from }) : [];
  const searched = isUntrusted
    ? { ...installation, projectDir: installation.cliDir }
    : installation;
  for (const { packageName, dir } of [...near, ...packageFolders(packages, scope, searched)]) {
    const manifest = manifestOf(dir);
    if (manifest) return locatePackage(packageName, dir, manifest, installation);
  }
  throw isUntrusted
    ? faultOf('provider-untrusted', {})
    : notInstalled(name, packages, installation);
}

function locateLocal(path: string, name: string, installation: Installation): Located {
  if (!existsSync(path))
    throw faultOf('provider-path-missing', { file: path }, { detail: { file: path } });
  const manifest = manifestOf(path);
  if (!manifest) return { file: path, watch: sourcesOf(path, path), work: 'foreign' };
  const located = locatePackage(String(manifest.name ?? name), path, manifest, installation);
  return {
    file: located.file,
    work: 'foreign',
    watch: [...located.watch, ...sourcesOf(located.file, path)],
  };
}

function locatePackage(
  packageName: string,
  dir: string,
  manifest: JsonObject,
  { cliDir }: Installation,
): Located {
  const wanted = objectOr(manifest.peerDependencies)['@prebrief/core'];
  // All our packages carry one version, so the CLI's is that of the core bundled in it.
  const version = String(manifestOf(cliDir)?.version);
  // Nobody else can publish under our scope, and only the version that was released with this one
  // is known to behave.
  const isOurs =
    packageName.startsWith('@prebrief/') &&
    manifest.name === packageName &&
    manifest.version === version;
  if (
    !isOurs &&
    typeof wanted === 'string' &&
    !wanted.includes(':') &&
    !satisfies(version, wanted, { includePrerelease: true })
  ) {
    const detail = { package: packageName, needs: wanted, has: version };
    throw faultOf('provider-incompatible', detail, { detail });
  }
  const file = join(realpathSync(dir), mainOf(packageName, manifest));
  return {
    file,
    watch: [file, join(dir, 'package.json')],
    work: isOurs ? workOf(manifest) : 'foreign',
  };
}

function workOf({ prebrief }: JsonObject): Work {
  const { work } = objectOr(prebrief);
  return work === 'heavy' || work === 'scripts' ? work : 'light';
}

function mainOf(packageName: string, manifest: JsonObject): string {
  if (!manifest.exports) return typeof manifest.main === 'string' ? manifest.main : 'index.js';
  const [file] = exportedFiles(manifest, '.');
  if (!file) throw faultOf('provider-bad-exports', { package: packageName });
  return file;
}

function notInstalled(
  name: string,
  packages: readonly string[],
  installation: Installation,
): Fault {
  const known = packages.find((each) => installation.knows?.(each));
  const [first, second] = known ? [known] : packages;
  if (!first) return faultOf('provider-bad-name', {});
  const install = installation.installLine?.(first) ?? `npm install ${first}`;
  const installed = installedProviders(installation).map((each) => each.name);
  const meant = nearest(name, installed);
  const values = {
    packages: second
      ? `${first} or ${second} (for a third party's provider, install the latter)`
      : first,
    lead: meant ? `Did you mean "${meant}"? If not, run` : 'Run',
    install,
  };
  return faultOf('provider-not-installed', values, { detail: { package: first, install } });
}
