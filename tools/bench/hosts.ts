import { spawnSync } from 'node:child_process';
import { benchProject, GIT } from './project.js';
import { type Row, ratioRow } from './rows.js';
import { interleave } from './timing.js';

const HOSTS = [
  { name: 'claude-code', title: 'Claude Code', file: '.claude/settings.json' },
  { name: 'codex', title: 'Codex', file: '.codex/hooks.json' },
  { name: 'copilot', title: 'Copilot CLI', file: '.github/hooks/prebrief.json' },
  { name: 'gemini', title: 'Gemini CLI', file: '.gemini/settings.json' },
];

const GUARD = { provider: 'guardrail', command: 'git push', flags: ['--force'], deny: 'Never force a push.' };

/** Each host's own hook line, run by a shell as the host runs it, for a command that a guardrail refuses. */
export async function warmHosts(): Promise<Row[]> {
  const sandbox = await benchProject({ context: { onSessionStart: GIT, onPreToolUse: [GUARD] } });
  await sandbox.prebrief(['init', '--yes', '--host', HOSTS.map(({ name }) => name).join(',')]);
  const cwd = sandbox.dir;
  const envs: Record<string, object> = {
    'claude-code': { CLAUDE_PROJECT_DIR: cwd },
    copilot: { COPILOT_CLI: '1', COPILOT_PROJECT_DIR: cwd, CLAUDE_PROJECT_DIR: cwd },
    gemini: { GEMINI_PROJECT_DIR: cwd, CLAUDE_PROJECT_DIR: cwd },
  };
  let calls = 0;
  const measures = HOSTS.map(({ name, file }) => {
    const [event, tool] = name === 'gemini' ? ['BeforeTool', 'run_shell_command'] : ['PreToolUse', 'Bash'];
    const [item] = JSON.parse(sandbox.read(file)).hooks[event];
    const line: string = item.bash ?? item.hooks[0].command;
    const measure = async (): Promise<number> => {
      // Each call differs, or it would be answered as the repeat of the last.
      const tool_input = { command: `git push --force origin topic-${++calls}` };
      const input = JSON.stringify({ session_id: name, cwd, hook_event_name: event, tool_name: tool, tool_input });
      const options = { cwd, input, env: { ...sandbox.env, ...envs[name] }, encoding: 'utf8' } as const;
      const start = performance.now();
      const { stdout, stderr } = spawnSync('bash', ['-c', line], options);
      const elapsed = performance.now() - start;
      if (!stdout.includes(GUARD.deny)) throw new Error(`${name} was not refused: ${stdout}${stderr}`);
      return elapsed;
    };
    return [name, measure];
  });
  const time = await interleave<string>(200, Object.fromEntries(measures));
  return HOSTS.slice(1).map(({ name, title }) =>
    ratioRow(`${title}, a warm guardrail ÷ Claude Code's command hook`, time(name), time('claude-code'), 1.1),
  );
}
