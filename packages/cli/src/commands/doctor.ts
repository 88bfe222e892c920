import { countOf } from '@prebrief/kit/text';
import { type Diagnosis, type HostWiring, note, plain } from '@prebrief/runtime';
import { InvalidArgumentError } from 'commander';
import { type LiveSession, liveSessions } from '../daemon/live-sessions.js';
import { checkProviders, checkSettings } from '../doctor/entries.js';
import { trial } from '../doctor/trial.js';
import { WIRINGS } from '../hosts.js';
import { version } from '../installation.js';
import { inspect, TRIAL_SECONDS } from '../providers/prerequisites.js';
import type { Project } from '../settings/project.js';
import { dim, green, red, say, sayJson, section, yellow } from '../terminal/output.js';
import type { PrebriefCommand } from './command.js';

const AREAS = ['host', 'settings', 'wiring', 'providers', 'trial', 'hooks'] as const;
type Area = (typeof AREAS)[number];

/** One line of the report, as `--json` prints it. */
interface Check {
  area: Area;
  /** The host that it is about. Default: none. */
  host?: string;
  level: Diagnosis['level'];
  code?: string;
  message: string;
  fix?: string;
}

type Found = { host?: string; areas: Partial<Record<Area, Diagnosis[]>> };

function checksIn(area: Area, { host, areas }: Found): Check[] {
  const checks = new Map<string, Check>();
  const diagnoses: readonly Omit<Check, 'area'>[] = areas[area] ?? [];
  // A provider on several events has the same to say for each.
  for (const { level, code, message, fix } of diagnoses)
    checks.set(message, { area, host, level, code, message, fix });
  return [...checks.values()];
}

async function examineHost(
  project: Project,
  wiring: HostWiring,
  sessions: readonly LiveSession[],
): Promise<Found> {
  const { name } = wiring.host;
  const store = project.onDisk(name);
  const { entries, problems } = store.read();
  const live = sessions.find(({ projectDir, host }) => projectDir === project.dir && host === name);
  const areas = await wiring.examine(project, {
    files: store.files,
    prepared: await project.prepare(entries),
    session: live && { hostVersion: live.hostVersion, transport: live.door },
  });
  if (live && live.version !== version())
    areas.host.push(note('session-other-version', { running: live.version, version: version() }));
  if (problems.some(({ code }) => code === 'settings-unreadable'))
    areas.wiring = [note('wiring-unchecked', {})];
  return { host: name, areas };
}

interface DoctorOptions {
  /** Default: the hosts that are wired, or else the usual one. */
  host?: HostWiring[];
  /** With 0, there is no trial run. */
  trialSeconds: number;
  /** The report is for a program, so it names each rule of the preset. Default: it counts them. */
  json?: boolean;
}

/** All that `doctor` finds. */
async function examine(
  project: Project,
  { host: wirings, trialSeconds, json = false }: DoctorOptions,
): Promise<Check[]> {
  const store = project.onDisk();
  const prepared = await project.prepare(store.read().entries);
  const sessions = await liveSessions();
  const [inspected, ...found] = await Promise.all([
    inspect(project, prepared),
    ...(wirings ?? project.wiredOrUsual(store.files)).map((wiring) =>
      examineHost(project, wiring, sessions),
    ),
  ]);
  found.push({
    areas: {
      settings: checkSettings(project, store, json),
      providers: checkProviders(project, prepared, inspected, json),
      trial: trialSeconds > 0 ? await trial(project, prepared, inspected, trialSeconds * 1000) : [],
    },
  });
  return AREAS.flatMap((area) => found.flatMap((each) => checksIn(area, each)));
}

const TITLES = {
  settings: 'Settings',
  wiring: 'Wiring',
  providers: 'Providers',
  trial: 'Trial run',
  hooks: 'Other hooks',
};

/** Findings about the usual host are grouped by area. Those about another go under its name. */
function titleOf({ area, host }: Check): string {
  const wiring = WIRINGS.find((each) => each.host.name === host) ?? WIRINGS[0];
  return area === 'host' || wiring !== WIRINGS[0] ? wiring.host.title : TITLES[area];
}

function describe({ level, code, message, fix = '' }: Check): string {
  if (level === 'ok') return `${green('✓')} ${plain(message)}`;
  const withCode = plain(message).replace(/$/m, ` ${dim(`[${code}]`)}`);
  return level === 'note'
    ? `${yellow('!')} ${withCode}\n  Tip: ${plain(fix)}`
    : `${red('✗')} ${withCode}\n  Fix: ${plain(fix)}`;
}

async function doctor(project: Project, options: DoctorOptions): Promise<void> {
  const checks = await examine(project, options);
  const problems = checks.filter(({ level }) => level === 'problem').length;
  if (problems > 0) process.exitCode = 1;
  if (options.json) return sayJson({ problems, checks });
  for (const title of new Set(checks.map(titleOf)))
    say(...section(title, checks.filter((check) => titleOf(check) === title).map(describe)));
  const isIncomplete = checks.some(({ code }) => code === 'trial-skipped');
  if (problems > 0) say(`${countOf(problems, 'problem')} found.`);
  else say(`No problems found${isIncomplete ? ', but not every check was tried' : ''}.`);
}

function seconds(typed: string): number {
  if (/^\d+$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a whole number of seconds, such as 120.');
}

export const doctorCommand = (program: PrebriefCommand) =>
  program
    .command('doctor')
    .description('examine the setup, try each check in a copy, and exit with 1 on a problem')
    .hostOption('examine only this host')
    .option(
      '--trial-seconds <n>',
      'try the checks for at most this long, or not at all with 0',
      seconds,
      TRIAL_SECONDS,
    )
    .jsonOption()
    .examples('', '--trial-seconds 0 --json')
    .projectAction(doctor);
