import type { CheckContext, Finding, ProviderContext, ProviderResult } from '@prebrief/core';
import {
  checkGitHub,
  connect,
  connectToFirst,
  NO_GITHUB_REMOTE,
  type RepositoryName,
  rankRemotes,
} from '@prebrief/github';
import { openRepository, type Place, readRemotes } from '@prebrief/kit/git';
import { type Access, HttpFailure } from '@prebrief/kit/http';
import { brief } from './briefing.js';
import type { Reference } from './github-references.js';
import { fetchGitHubTicket } from './github-ticket.js';
import type { Options } from './options.js';

async function remotesAt(place: Place): Promise<RepositoryName[]> {
  const repository = await openRepository(place);
  return repository ? rankRemotes(await readRemotes(repository)) : [];
}

export function briefOnGitHub(
  context: ProviderContext<Options>,
  references: readonly Reference[],
): Promise<ProviderResult> {
  let home: ReturnType<typeof connectToFirst<RepositoryName>> | undefined;
  const findHome = (access: Access) => {
    home ??= remotesAt(context).then((remotes) => connectToFirst(remotes, access));
    return home;
  };
  return brief(context, references, async ({ number, repository: named, guess }, access) => {
    const here = named?.host ? undefined : await findHome(access);
    const repository = named ?? here?.repository;
    if (!repository && !guess && context.options.source === 'github') {
      throw new HttpFailure('misconfigured', NO_GITHUB_REMOTE);
    }
    const github = repository && (here?.github ?? (await connect(named?.host, access)));
    if (!repository || !github) return undefined;
    const address = { owner: repository.owner, repo: repository.repo, issue_number: number };
    const id = JSON.stringify([github.host.api, github.hasToken, address]).toLowerCase();
    return { id, fetch: () => fetchGitHubTicket(github, address, context.options.comments) };
  });
}

export const checkRemotes = async (context: CheckContext): Promise<Finding[]> =>
  checkGitHub(await remotesAt(context), context);
