import { isPath, packagesFor, providerNameOf } from '@prebrief/runtime';
import { listingOf } from './listings.js';

/** One spelling for all names of a provider, such as `git-branch` and its package's name. */
export function usualName(name: string): string {
  if (isPath(name)) return name.replaceAll('\\', '/');
  const [packageName = ''] = packagesFor(name);
  const short = providerNameOf(packageName);
  // Somebody else's package must not be taken for ours of the same short name.
  return !short || (listingOf(short) && !packageName.startsWith('@prebrief/')) ? name : short;
}

/** The package to install for a name, unless the name leaves that open. */
export function packageOf(name: string): string | undefined {
  const packages = packagesFor(name);
  return packages.length === 1 || listingOf(usualName(name)) ? packages[0] : undefined;
}
