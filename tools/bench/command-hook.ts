import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HostName } from '../rig/lines.js';
import { pinned } from '../rig/pinned.js';
import type { Sandbox } from '../rig/sandbox.js';
import { buildGoBinary, TWO_PROCESSES } from './floors.js';
import { buildPeers } from './peers.js';
import { benchProject, GIT, NODE, PROMPT, timeHook, WITH_INDEX, wiredHook } from './project.js';
import { type Row, ratioRow } from './rows.js';
import { interleave } from './timing.js';

const HOSTS: { name: HostName; title: string }[] = [
  { name: 'claude-code', title: 'Claude Code' },
  { name: 'codex', title: 'Codex' },
  { name: 'copilot', title: 'Copilot CLI' },
  { name: 'gemini', title: 'Gemini CLI' },
];

const GUARD = {
  provider: 'guardrail',
  command: 'git push',
  flags: ['--force'],
  deny: 'Never force a push.',
};

let calls = 0;

/** Each call differs, or it would be answered as the repeat of the last. */
const forcedPush = (event = 'PreToolUse', tool = 'Bash'): object => ({
  hook_event_name: event,
  tool_name: tool,
  tool_input: { command: `git push --force origin topic-${++calls}` },
});

interface Timed {
  measure: string;
  most?: number;
  time(): number;
}

/** Each one as a multiple of Node's start, measured in the same rounds. */
async function againstNode(
  sandbox: Sandbox,
  rounds: number,
  all: readonly Timed[],
): Promise<Row[]> {
  const time = await interleave<string>(rounds, {
    node: async () => timeHook(sandbox, NODE, {}),
    ...Object.fromEntries(all.map(({ measure, time }) => [measure, async () => time()])),
  });
  return all.map(({ measure, most }) =>
    ratioRow(`${measure} ÷ \`node -e 0\``, time(measure), time('node'), most),
  );
}

/**
 * A refused command and a prompt, through each host's own line, beside the peers and the floors.
 */
export async function warmHook(): Promise<Row[]> {
  const sandbox = await benchProject({
    context: { onUserPromptSubmit: GIT, onPreToolUse: [GUARD] },
  });
  await sandbox.prebrief(['init', '--yes', '--host', HOSTS.map(({ name }) => name).join(',')]);
  const guards: Timed[] = [];
  const prompts: Timed[] = [];
  for (const { name, title } of HOSTS) {
    const [callEvent, tool, promptEvent] =
      name === 'gemini'
        ? ['BeforeTool', 'run_shell_command', 'BeforeAgent']
        : ['PreToolUse', 'Bash', 'UserPromptSubmit'];
    const onCall = wiredHook(sandbox, callEvent, name);
    const onPrompt = wiredHook(sandbox, promptEvent, name);
    const prompt = (expected: RegExp): number =>
      timeHook(
        sandbox,
        onPrompt,
        { session_id: name, hook_event_name: promptEvent, prompt: `Step ${++calls}` },
        expected,
      );
    // A session looks for its host among the hook's ancestors, and remembers the one that it finds.
    process.title = name;
    prompt(/prebrief Git branch[\s\S]*prebrief Uncommitted changes/);
    guards.push({
      measure: `${title}: a guarded tool call`,
      most: 0.35,
      time: () =>
        timeHook(
          sandbox,
          onCall,
          { session_id: name, ...forcedPush(callEvent, tool) },
          /Never force/,
        ),
    });
    prompts.push({
      measure: `${title}: a prompt with both git providers`,
      most: 0.7,
      time: () => prompt(/^$/),
    });
  }

  const safetyNet = ['node', join(pinned('peers'), '.bin/cc-safety-net'), 'hook', '--claude-code'];
  guards.push({
    measure: 'Peer: cc-safety-net',
    time: () => timeHook(sandbox, safetyNet, forcedPush(), /"deny"/),
  });
  const go = buildGoBinary(sandbox.home);
  if (go)
    guards.push({
      measure: "Floor: a Go binary's start",
      time: () => timeHook(sandbox, [go], {}, /{}/),
    });
  for (const [name, file] of Object.entries(buildPeers(sandbox.home)))
    prompts.push({
      measure: `Peer: ${name}`,
      time: () => timeHook(sandbox, ['node', file], PROMPT, /file7\.js/),
    });
  const status = ['bash', '-c', 'git status --porcelain --branch'];
  prompts.push({
    measure: 'Floor: `git status` in bash',
    time: () => timeHook(sandbox, status, {}, /file7\.js/),
  });
  return againstNode(sandbox, 60, [...guards, ...prompts]);
}

export async function firstEvent(): Promise<Row[]> {
  const cold = await benchProject({
    transport: 'command',
    context: WITH_INDEX,
    files: TWO_PROCESSES,
  });
  const warm = await benchProject({ transport: 'command', context: WITH_INDEX });
  const start = { hook_event_name: 'SessionStart', source: 'startup' };
  const open = (sandbox: Sandbox, session_id: string): number => {
    const hook = wiredHook(sandbox, 'SessionStart');
    return timeHook(
      sandbox,
      hook,
      { ...start, session_id },
      /8 files modified/,
      /Project context available/,
    );
  };
  /** What a session does after its first answer must not count for the next measure. */
  const settle = (): Promise<void> => sleep(100);
  const endProcess = async (): Promise<void> => {
    for (const pid of cold.sessionPids()) process.kill(pid);
    while (cold.processes().length > 0) await sleep(20);
  };
  // `init` has filled the cache with its own code, and the wait below is for the session's.
  const cache = join(cold.home.dir, `prebrief-code-${process.getuid?.()}`);
  rmSync(cache, { recursive: true, force: true });
  open(warm, 'first');
  open(cold, 'first');
  while (!existsSync(cache)) await sleep(100);
  await sleep(500);
  await endProcess();

  const time = await interleave(25, {
    node: async () => timeHook(cold, NODE, {}),
    async project() {
      const elapsed = open(cold, `session${++calls}`);
      await endProcess();
      return elapsed;
    },
    async session() {
      const session_id = `session${++calls}`;
      const elapsed = open(warm, session_id);
      timeHook(warm, [warm.bin, 'hook'], { session_id, hook_event_name: 'SessionEnd' });
      await settle();
      return elapsed;
    },
    floor: async () =>
      timeHook(cold, ['node', 'floor/hook.cjs'], start, /file7\.js/, /Initial commit/),
  });
  return [
    ratioRow("A project's first event ÷ `node -e 0`", time('project'), time('node'), 3.5),
    ratioRow(
      'Floor: two empty Node processes, `git status` and `git log`',
      time('floor'),
      time('node'),
    ),
    ratioRow("A second session's first event ÷ `node -e 0`", time('session'), time('node'), 1.2),
  ];
}

/**
 * A Write whose content ends as only the last guardrail's pattern does, so that each reads all of
 * it.
 */
export async function writePast(guardrails: number, bytes: number): Promise<() => Promise<number>> {
  const onPreToolUse = Array.from({ length: guardrails }, (_, index) => ({
    provider: 'guardrail',
    pattern: `END${guardrails - index}$`,
    warn: 'Seen',
  }));
  const sandbox = await benchProject({ transport: 'command', context: { onPreToolUse } });
  const tool_input = {
    file_path: 'a.txt',
    content: `${'Some text, line by line.\n'.repeat(bytes / 25)}END1`,
  };
  const payload = { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input };
  return async () =>
    timeHook(
      sandbox,
      wiredHook(sandbox, 'PreToolUse'),
      payload,
      /Seen/,
      /^(?!.*prebrief Hook problem)/,
    );
}

export async function largeWrite(): Promise<Row[]> {
  const time = await interleave(9, {
    one: await writePast(1, 10e6),
    ten: await writePast(10, 10e6),
  });
  return [ratioRow('A 10 MB Write past ten guardrails ÷ past one', time('ten'), time('one'), 2)];
}
