import { FIRST_WITH_MODS, hostVersionOf, isOlder, OLDEST_TESTED } from '@prebrief/claude-code';
import { runCommand } from '@prebrief/kit/process';
import { versionAt } from '../../door/deliver.js';
import { dist } from '../../installation.js';
import type { Project } from '../../project/project.js';
import { type LiveSession, liveSessions } from '../sessions.js';
import { note, ok, problem, type Verdict } from './verdict.js';
import { initFor, modState } from './wiring.js';

const UPDATE = 'Run: claude update';
const LACKS = 'there is no /context providers, and questions are answered by typing';

async function versionOnPath(cwd: string): Promise<string | undefined> {
  const run = await runCommand({
    file: 'claude',
    args: ['--version'],
    cwd,
    env: process.env,
    deadline: Date.now() + 15_000,
  });
  return /^\d+\.\d+\.\d+/.exec(run.stdout.toString().trim())?.[0];
}

function checkVersion(version: string | undefined, source: string): Verdict {
  if (!version) {
    return note(
      "Claude Code's version is unknown: no claude is on PATH.",
      'Run this again while Claude Code is open in this project.',
    );
  }
  const name = `Claude Code ${version} (${source})`;
  if (isOlder(version, OLDEST_TESTED))
    return problem(`${name} is older than ${OLDEST_TESTED}, the oldest tested.`, UPDATE);
  return isOlder(version, FIRST_WITH_MODS)
    ? note(`${name} has no mods; they came in ${FIRST_WITH_MODS}.`, UPDATE)
    : ok(`${name}.`);
}

function checkDoor(project: Project, version: string | undefined, session: LiveSession | undefined): Verdict {
  if (session?.door === 'mod') return ok('Door: the mod carried the latest event of the live session.');
  const door = session?.door
    ? 'Door: the command hook carried the latest event of the live session'
    : 'Door: no session is live here. One would use the command hook';
  if (version && isOlder(version, FIRST_WITH_MODS)) return note(`${door}, so ${LACKS}.`, UPDATE);
  if (modState(project, 'project') === 'absent' && modState(project, 'user') === 'absent') {
    return note(`${door}. The mod is not installed, so ${LACKS}.`, initFor(project, 'project'));
  }
  if (!session?.door)
    return ok('Door: no session is live here. One would use the mod where it loads, or else the command hook.');
  return note(
    `${door}, though the mod is installed.`,
    'If /context providers does not answer, restart Claude Code, trust the folder, and check that your organization allows mods.',
  );
}

export async function checkHost(project: Project): Promise<Verdict[]> {
  const session = (await liveSessions()).find(({ projectDir }) => projectDir === project.dir);
  const told = session?.hostVersion ?? hostVersionOf(process.env);
  const version = told ?? (await versionOnPath(project.dir));
  const source = session?.hostVersion ? 'the live session' : told ? 'which runs this command' : 'on PATH';
  const stale = session && session.version !== versionAt(dist);
  return [
    checkVersion(version, source),
    checkDoor(project, version, session),
    ...(stale
      ? [
          note(
            `The live session runs Prebrief ${session.version}, and this is ${versionAt(dist)}.`,
            'If it stays so after the next prompt, you have two installs: update or remove one.',
          ),
        ]
      : []),
  ];
}
