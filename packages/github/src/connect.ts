import type { CheckContext, Finding } from '@prebrief/core';
import { type Access, Connections, failureIn, firstSet } from '@prebrief/kit/http';
import { createClient, type GitHub } from './client.js';
import { hostAt, knownHosts, refuseProjectChoice } from './host.js';
import { hostBehindAlias, storedToken } from './programs.js';
import { type RepositoryName, readHostedRemotes } from './remote.js';

export const NO_GITHUB_REMOTE = {
  code: 'github-no-remote',
  message: 'No git remote here is on a known GitHub host.',
  fix: 'Add one. For GitHub Enterprise, run `gh auth login --hostname <host>`, or set GH_HOST and GH_ENTERPRISE_TOKEN.',
};

/**
 * A client for a host that the user named or is logged in to with `gh`; by default their usual one.
 * Any other host gets no client, so a remote or a pasted URL never causes a request to it.
 */
export async function connect(
  name: string | undefined,
  access: Access,
): Promise<GitHub | undefined> {
  const known = knownHosts(access).find((host) => !name || host.name === name);
  const address = `https://${name}`;
  if (!URL.canParse(address)) return undefined;
  const host = known ?? hostAt(new URL(address));
  const token = firstSet(access.env, ...(host.tokenVariables ?? [])) ?? {
    value: await storedToken(host.name, access),
  };
  if (known || token.value) return createClient(host, token, access);
  // If only the project's settings name this host, say so, and not that it isn't GitHub.
  if (access.env.GH_HOST?.toLowerCase().includes(host.name)) refuseProjectChoice('GH_HOST', access);
  return undefined;
}

/** The first of these repositories that is on GitHub, with its client. */
export async function connectToFirst(
  repositories: readonly RepositoryName[],
  access: Access,
): Promise<{ github: GitHub; repository: RepositoryName } | undefined> {
  // GitHub has no nested owners.
  for (const repository of repositories.filter(({ owner }) => !owner.includes('/'))) {
    let github = await connect(repository.host, access);
    const realHost = github ? undefined : await hostBehindAlias(repository, access);
    if (realHost) github = await connect(realHost, access);
    if (github) return { github, repository };
  }
  return undefined;
}

/** What keeps this project from reading GitHub, for `prebrief doctor`. It makes no request. */
export async function checkGitHub(context: CheckContext): Promise<Finding[]> {
  try {
    const access = { ...context, connections: new Connections(), limits: context };
    const found = await connectToFirst(await readHostedRemotes(context), access);
    if (!found) return [NO_GITHUB_REMOTE];
    const { hasToken, host, howToSignIn } = found.github;
    const message = `Without a token for ${host.name}, only public repositories can be read, and seldom.`;
    return hasToken ? [] : [{ code: 'github-no-token', message, fix: howToSignIn }];
  } catch (error) {
    return [failureIn(error).finding];
  }
}
