import { setTimeout as sleep } from 'node:timers/promises';
import { buildPeers } from './peers.js';
import { benchProject, GIT, NODE, PROMPT, timeHook, WITH_INDEX } from './project.js';
import { type Row, ratioRow } from './rows.js';
import { interleave } from './timing.js';

const SILENT = /^$/;

export async function warmHook(): Promise<Row[]> {
  const idle = await benchProject({ context: { onSessionStart: GIT } });
  const git = await benchProject({ context: { onUserPromptSubmit: GIT } });
  timeHook(git, [git.bin, 'hook'], PROMPT, /git_branch[\s\S]*git_uncommitted_changes/);
  const peers = [false, true].flatMap((withGit) =>
    Object.entries(buildPeers(git.home, withGit)).map(([name, file]) => ({
      name: `${name}, ${withGit ? '`git status`' : 'nothing to do'}`,
      measure: async () => timeHook(git, ['node', file], PROMPT, withGit ? /file7\.js/ : undefined),
    })),
  );
  const time = await interleave<string>(200, {
    node: async () => timeHook(git, NODE, PROMPT),
    bash: async () => timeHook(git, ['bash', '-c', 'git status --porcelain --branch'], PROMPT, /file7\.js/),
    idle: async () => timeHook(idle, [idle.bin, 'hook'], PROMPT, SILENT),
    git: async () => timeHook(git, [git.bin, 'hook'], PROMPT, SILENT),
    ...Object.fromEntries(peers.map(({ name, measure }) => [name, measure])),
  });
  return [
    ratioRow('Command hook, warm, nothing to do ÷ `node -e 0`', time('idle'), time('node'), 1.35),
    ratioRow('Command hook, warm, both git providers ÷ `node -e 0`', time('git'), time('node'), 1.75),
    ...peers.map(({ name }) => ratioRow(`${name} ÷ \`node -e 0\``, time(name), time('node'))),
    ratioRow('bash, `git status` ÷ `node -e 0`', time('bash'), time('node')),
  ];
}

export async function firstEvent(): Promise<Row[]> {
  const sandbox = await benchProject({ context: WITH_INDEX });
  const hook = [sandbox.bin, 'hook'];
  const time = await interleave(40, {
    node: async () => timeHook(sandbox, NODE, PROMPT),
    async first() {
      const start = { hook_event_name: 'SessionStart', source: 'startup' };
      const elapsed = timeHook(sandbox, hook, start, /8 files modified[\s\S]*Project context available/);
      timeHook(sandbox, hook, { hook_event_name: 'SessionEnd' });
      while (sandbox.processes().length > 0) await sleep(50);
      return elapsed;
    },
  });
  return [
    ratioRow(
      "A session's first event, both git providers and contextDirIndex ÷ `node -e 0`",
      time('first'),
      time('node'),
      6,
    ),
  ];
}
