import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import type { AnyEvent, CheckContext, Finding, ProviderContext } from '@prebrief/core';
import { slashed } from '@prebrief/kit/paths';
import { type Completed, runCommand, shellWord, throughShell } from '@prebrief/kit/process';
import { leadingCommands, type Script, scriptIn } from '@prebrief/kit/shell';
import { decodeText, readText } from '@prebrief/kit/text';
import { type Flaws, oneLine } from './flaws.js';
import type { Options } from './options.js';

export interface ScriptRun {
  /** The command, as messages name it. */
  script: string;
  /** Absent when the script didn't come to its own end. */
  exitCode?: number;
  stdout: string;
  stderr: string;
}

/** Under the 32 MB that one result may have. */
const LARGEST_OUTPUT_MB = 30;
/** Time to end the process tree and answer before the runtime gives up with a vaguer message. */
const MARGIN_MS = 500;

export const nameOf = ({ command, args = [] }: Options): string =>
  oneLine([command, ...args].join(' '), 200);

interface Launch {
  file: string;
  args: string[];
  cwd: string;
  /** With an absolute path. Absent if the command names no script, or only a shell could tell. */
  script?: Script;
}

/**
 * A command runs where the agent works, as a plain hook does. If it names a relative script that
 * isn't there, the script is taken from the project's folder.
 */
export function planLaunch(context: CheckContext<Options>): Launch {
  const { options, projectDir, env } = context;
  const { command, args } = options;
  const cwd = existsSync(context.cwd) ? context.cwd : projectDir;
  const project = env.CLAUDE_PROJECT_DIR ?? projectDir;
  const [first] = args ? [] : leadingCommands(command);
  const words = first?.words ?? (args ? [command, ...args] : []);
  const found = scriptIn(words, { home: env.HOME ?? homedir(), project });
  const isIn = (folder: string): boolean => existsSync(resolve(folder, found?.path ?? '.'));
  const isMoved = found && !isIn(cwd) && isIn(projectDir);
  const script = found && { ...found, path: resolve(isMoved ? projectDir : cwd, found.path) };
  const folder = `${slashed(projectDir)}/`;

  if (args) {
    const [file = '', ...filled] = words
      .map((word, index) => (isMoved && index === found.index ? folder + word : word))
      .map((word) => word.replaceAll('${CLAUDE_PROJECT_DIR}', () => project));
    return { file, args: filled, cwd, script };
  }
  const start = found && first?.starts[found.index];
  const line = isMoved
    ? command.slice(0, start) + shellWord(folder) + command.slice(start)
    : command;
  return { ...throughShell(line), cwd, script };
}

/** Runs the script, and notes in `flaws` what kept it from coming to its own end. */
export async function runScript(
  context: ProviderContext<Options, AnyEvent>,
  flaws: Flaws,
): Promise<ScriptRun> {
  const { event, env, signal, state } = context;
  const { script: file, ...launch } = planLaunch(context);
  const input = `${JSON.stringify({ ...event.raw, session_state: await state.read() })}\n`;
  const deadline = context.deadline - Math.min(MARGIN_MS, (context.deadline - Date.now()) / 4);
  const completed = await runCommand({
    ...launch,
    env,
    input,
    deadline,
    signal,
    maxBytes: LARGEST_OUTPUT_MB * 2 ** 20,
  });
  const run = {
    script: nameOf(context.options),
    stdout: decodeText(completed.stdout),
    stderr: decodeText(completed.stderr),
  };

  const { end, exitCode } = completed;
  // A shell says 126 or 127 of a file that it can't start, and an interpreter names the file.
  const isSuspect =
    end === 'not-started' ||
    exitCode === 126 ||
    exitCode === 127 ||
    (exitCode && run.stderr.includes(basename(file?.path ?? '')));
  const obstacle = file && isSuspect && findObstacle(file);
  if (obstacle) {
    flaws.fail(`could not be run: ${obstacle.message}. ${obstacle.fix}`, 'script-not-run');
    // Python and dash exit with 2 for a missing script. That blocks, but must not hold a turn.
    return exitCode === 2 && !event.name.endsWith('Stop') ? { ...run, exitCode } : run;
  }
  if (end === 'exited' && exitCode !== undefined) return { ...run, exitCode };
  const code = end === 'not-started' ? 'script-not-run' : 'script-stopped';
  flaws.fail(explain(completed), end === 'timed-out' ? 'script-late' : code);
  return run;
}

function explain({ end, errorCode, signal }: Completed): string {
  switch (end) {
    case 'timed-out':
      return 'timed out and was stopped. Make it faster, or raise "timeoutMs" on its entry';
    case 'too-much-output':
      return `printed more than ${LARGEST_OUTPUT_MB} MB and was stopped. Write large output to a file`;
    case 'not-started':
      return errorCode === 'ENOENT'
        ? 'could not be run: its program was not found. Install it, or correct "command" in the settings'
        : `could not be run (${errorCode ?? 'invalid command'}). Check "command" and "args" in the settings`;
    case 'exited':
      return `was ended by ${signal}. Run it by hand to see why`;
  }
}

/** Why the script's file can't be run, if it can't. */
export function findObstacle({ path, isDirect }: Script): Finding | undefined {
  const obstacle = (what: string, fix: string): Finding => ({ message: `${path} ${what}`, fix });
  if (!existsSync(path)) {
    return obstacle('was not found', 'Create it, or correct "command" in the settings');
  }
  if (!isDirect || process.platform === 'win32') return undefined;
  if (!statSync(path).isFile())
    return obstacle('is not a file', 'Correct "command" in the settings');
  try {
    accessSync(path, constants.X_OK);
  } catch {
    return obstacle('is not executable', `Run chmod +x ${shellWord(path)}`);
  }
  if (!/^#![^\n]*\r\n/.test(readText(path))) return undefined;
  return obstacle('has Windows line endings', 'Save it with LF line endings');
}
