// The one place outside their own packages where our providers are named.

/** The provider under which `adopt` moves hooks. */
export const HOOK_RUNNER = 'script';

/** The provider of the rules in the preset that `init` declares. */
export const SAFE_PROVIDER = 'guardrail';

/** For the examples of `--help`. */
export const EXAMPLE = {
  name: 'testRunner',
  several: 'testRunner diagnostics',
  withOptions: 'ticketInfo --set source=jira projects=ENG,OPS',
  onOneEvent: 'gitBranch --on UserPromptSubmit',
};
