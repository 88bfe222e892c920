// The one place outside their own packages where our providers are named.

/** The provider under which `adopt` moves hooks. */
export const HOOK_RUNNER = 'script';

/** For the examples of `--help`. */
export const EXAMPLE = {
  name: 'testRunner',
  several: 'testRunner diagnostics',
  withOptions: 'ticketInfo --set source=jira projects=ENG,OPS',
  onOneEvent: 'gitBranch --on UserPromptSubmit',
};
