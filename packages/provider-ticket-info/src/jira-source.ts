import type { CheckContext, Finding, ProviderContext, ProviderResult } from '@prebrief/core';
import { failureIn, networkOf, OWN_PLACES } from '@prebrief/github';
import { brief } from './briefing.js';
import { connectToJira } from './jira-client.js';
import { jiraAccount } from './jira-site.js';
import { fetchJiraTicket } from './jira-ticket.js';
import type { Mention } from './mention.js';
import type { Options } from './options.js';

export function briefOnJira(context: ProviderContext<Options>, mentions: readonly Mention[]): Promise<ProviderResult> {
  return brief(context, mentions, async ({ key }, access) => {
    const account = jiraAccount(context);
    const fetch = async () => fetchJiraTicket(connectToJira(account, access), key, context.options);
    return { id: JSON.stringify([account, key]), fetch };
  });
}

export function checkJira(context: CheckContext<Options>): Finding[] {
  const { ignored } = networkOf(context);
  const findings = ignored ? [ignored] : [];
  try {
    if (jiraAccount(context).token) return findings;
    const fix = `Set JIRA_API_TOKEN and, for Jira Cloud, JIRA_EMAIL ${OWN_PLACES}.`;
    return [...findings, { message: 'Without a Jira token, only public tickets can be read.', fix }];
  } catch (error) {
    return [...findings, failureIn(error).finding];
  }
}
