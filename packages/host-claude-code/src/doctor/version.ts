import { runCommand } from '@prebrief/kit/process';
import type { Diagnosis, Examination, ProjectDraft, TransportName } from '@prebrief/runtime';
import { note, ok, problem } from '@prebrief/runtime';
import { FIRST_WITH_MODS, hostVersionOf, isOlder, OLDEST_TESTED } from '../versions.js';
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

function checkVersion(version: string | undefined, source: string): Diagnosis {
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

function checkTransport(project: ProjectDraft, version: string | undefined, latest?: TransportName): Diagnosis {
  if (latest === 'mod') return ok('Transport: the mod carried the latest event of the live session.');
  const used = latest
    ? 'Transport: the command hook carried the latest event of the live session'
    : 'Transport: no session is live here. One would use the command hook';
  if (version && isOlder(version, FIRST_WITH_MODS)) return note(`${used}, so ${LACKS}.`, UPDATE);
  if (modState(project, 'project') === 'absent' && modState(project, 'user') === 'absent') {
    return note(`${used}. The mod is not installed, so ${LACKS}.`, initFor(project, 'project'));
  }
  if (!latest)
    return ok('Transport: no session is live here. One would use the mod where it loads, or else the command hook.');
  return note(
    `${used}, though the mod is installed.`,
    'If /context providers does not answer, restart Claude Code, trust the folder, and check that your organization allows mods.',
  );
}

export async function checkHost(project: ProjectDraft, session: Examination['session']): Promise<Diagnosis[]> {
  const told = session?.hostVersion ?? hostVersionOf(process.env);
  const version = told ?? (await versionOnPath(project.dir));
  const source = session?.hostVersion ? 'the live session' : told ? 'which runs this command' : 'on PATH';
  return [checkVersion(version, source), checkTransport(project, version, session?.transport)];
}
