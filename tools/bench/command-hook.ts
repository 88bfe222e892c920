import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../rig/sandbox.js';
import { SOCKET_CLIENT, THREE_PROCESSES } from './floors.js';
import { buildPeers } from './peers.js';
import { benchProject, GIT, NODE, PROMPT, timeHook, WITH_INDEX } from './project.js';
import { type Row, ratioRow } from './rows.js';
import { interleave } from './timing.js';

const SILENT = /^$/;

export async function warmHook(): Promise<Row[]> {
  const idle = await benchProject({ context: { onSessionStart: GIT }, files: SOCKET_CLIENT });
  timeHook(idle, [idle.bin, 'hook'], PROMPT, SILENT);
  const client = ['node', 'floor/client.cjs', ...idle.sockets()];
  const git = await benchProject({ context: { onUserPromptSubmit: GIT } });
  timeHook(git, [git.bin, 'hook'], PROMPT, /git_branch[\s\S]*git_uncommitted_changes/);
  const peers = [false, true].flatMap((withGit) =>
    Object.entries(buildPeers(git.home, withGit)).map(([name, file]) => ({
      name: `${name}, ${withGit ? '`git status`' : 'nothing to do'}`,
      measure: async () => timeHook(git, ['node', file], PROMPT, withGit ? /file7\.js/ : /^/),
    })),
  );
  const time = await interleave<string>(150, {
    node: async () => timeHook(git, NODE, PROMPT),
    bash: async () => timeHook(git, ['bash', '-c', 'git status --porcelain --branch'], PROMPT, /file7\.js/),
    idle: async () => timeHook(idle, [idle.bin, 'hook'], PROMPT, SILENT),
    floor: async () => timeHook(idle, client, PROMPT),
    git: async () => timeHook(git, [git.bin, 'hook'], PROMPT, SILENT),
    ...Object.fromEntries(peers.map(({ name, measure }) => [name, measure])),
  });
  return [
    ratioRow('Command hook, warm, nothing to do ÷ `node -e 0`', time('idle'), time('node'), 1.35),
    ratioRow('Floor: a hook that only has an empty answer from the socket', time('floor'), time('node')),
    ratioRow('Command hook, warm, both git providers ÷ `node -e 0`', time('git'), time('node'), 1.75),
    ...peers.map(({ name }) => ratioRow(`${name} ÷ \`node -e 0\``, time(name), time('node'))),
    ratioRow('bash, `git status` ÷ `node -e 0`', time('bash'), time('node')),
  ];
}

export async function firstEvent(): Promise<Row[]> {
  const sandbox = await benchProject({ context: WITH_INDEX, files: THREE_PROCESSES });
  const uncached = await benchProject({ context: WITH_INDEX });
  const start = { hook_event_name: 'SessionStart', source: 'startup' };
  const session = async (project: Sandbox, args: string[], input: object, stayMs = 0): Promise<number> => {
    const elapsed = timeHook(project, [project.bin, ...args], input, /8 files modified/, /Project context available/);
    await sleep(stayMs);
    timeHook(project, [project.bin, 'hook'], { hook_event_name: 'SessionEnd' });
    while (project.processes().length > 0) await sleep(50);
    return elapsed;
  };
  const cacheOf = ({ home }: Sandbox): string => join(home.dir, `prebrief-code-${process.getuid?.()}`);
  await session(sandbox, ['hook'], start, 3000);
  if (!existsSync(cacheOf(sandbox))) throw new Error('A session of three seconds left no code cache.');
  const event = { session_id: 'bench', cwd: sandbox.dir, ...start };
  const time = await interleave(25, {
    node: async () => timeHook(sandbox, NODE, PROMPT),
    hook: () => session(sandbox, ['hook'], start),
    mod: () => session(sandbox, ['relay', '0'], { session: 'bench', kind: 'SessionStart', event, base: {} }),
    floor: async () => timeHook(sandbox, ['node', 'floor/hook.cjs'], start, /file7\.js/, /Initial commit/),
    uncached() {
      rmSync(cacheOf(uncached), { recursive: true, force: true });
      return session(uncached, ['hook'], start);
    },
  });
  return [
    ratioRow("A session's first event, through the command hook ÷ `node -e 0`", time('hook'), time('node'), 5),
    ratioRow('The same, as the mod starts it ÷ `node -e 0`', time('mod'), time('node'), 4),
    ratioRow('The same through the command hook, with no code cache ÷ `node -e 0`', time('uncached'), time('node')),
    ratioRow('Floor: three empty processes, `git status` and `git log`', time('floor'), time('node')),
  ];
}

/** A Write whose content ends as only the last guardrail's pattern does, so that each reads all of it. */
export async function writePast(guardrails: number, bytes: number): Promise<() => Promise<number>> {
  const onPreToolUse = Array.from({ length: guardrails }, (_, index) => ({
    provider: 'guardrail',
    pattern: `END${guardrails - index}$`,
    warn: 'Seen',
  }));
  const sandbox = await benchProject({ context: { onPreToolUse } });
  const tool_input = { file_path: 'a.txt', content: `${'Some text, line by line.\n'.repeat(bytes / 25)}END1` };
  const payload = { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input };
  return async () => timeHook(sandbox, [sandbox.bin, 'hook'], payload, /Seen/, /^(?!.*prebrief_problem)/);
}

export async function largeWrite(): Promise<Row[]> {
  const time = await interleave(9, { one: await writePast(1, 10e6), ten: await writePast(10, 10e6) });
  return [ratioRow('A 10 MB Write past ten guardrails ÷ past one', time('ten'), time('one'), 2)];
}
