import { type Diagnosis, type HostWiring, note } from '@prebrief/runtime';
import { type LiveSession, liveSessions } from '../daemon/live-sessions.js';
import { version } from '../installation.js';
import { inspect } from '../providers/prerequisites.js';
import type { Project } from '../settings/project.js';
import { checkProviders } from './providers.js';
import { checkSettings } from './settings.js';
import { trial } from './trial.js';

const AREAS = ['host', 'settings', 'wiring', 'providers', 'trial', 'hooks'] as const;
type Area = (typeof AREAS)[number];

/** One line of the report, as `--json` prints it. */
export interface Check {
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

export interface DoctorOptions {
  /** Default: the hosts that are wired, or else the usual one. */
  host?: HostWiring[];
  /** With 0, there is no trial run. */
  trialSeconds: number;
  /** The report is for a program, so it names each rule of the preset. Default: it counts them. */
  json?: boolean;
}

/** All that `doctor` finds. */
export async function examine(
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
