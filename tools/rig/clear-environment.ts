// Tests may be started from inside Claude Code or a git hook; nothing of that session may reach them.
for (const name of Object.keys(process.env)) {
  if (/^(CLAUDE|ANTHROPIC|PREBRIEF(?!_TEST_)|JIRA_|GH_|GITHUB_|GIT_(DIR|WORK_TREE|INDEX_FILE)$)/.test(name)) {
    delete process.env[name];
  }
}
