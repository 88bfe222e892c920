import { withoutCredentials } from './credentials.js';
import type { Repository } from './repository.js';

export interface Remote {
  name: string;
  /** Where it is fetched from, after `insteadOf` and without credentials. */
  url: string;
}

export async function readRemotes(repository: Repository): Promise<Remote[]> {
  const listing = await repository.read('remote', '--verbose');
  return [...listing.matchAll(/^([^\t\n]+)\t(.*) \(fetch\)/gm)].map(([, name = '', url = '']) => ({
    name,
    url: withoutCredentials(url),
  }));
}
