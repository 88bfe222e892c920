import { type Diagnosis, type KnownProblem, note, plain, problemJson, redactor } from '@prebrief/runtime';
import { liveSessions } from '../daemon/live-sessions.js';
import { versionAt } from '../hook/send.js';
import { dist } from '../installation.js';
import type { Project } from '../settings/project.js';
import { checkProviders } from './providers.js';
import { checkSettings } from './settings.js';

export type Area = 'host' | 'settings' | 'wiring' | 'providers' | 'hooks';

/** One line of the report, as `--json` prints it. */
export interface Check extends Partial<Pick<KnownProblem, 'code' | 'fix'>> {
  area: string;
  level: Diagnosis['level'];
  message: string;
}

/** All that `doctor` finds, redacted. */
export async function examine(project: Project): Promise<Check[]> {
  const store = project.onDisk();
  const [prepared, sessions] = await Promise.all([project.prepare(store.read().entries), liveSessions()]);
  const live = sessions.find(({ projectDir }) => projectDir === project.dir);
  const session = live && { hostVersion: live.hostVersion, transport: live.door };
  const [{ host, wiring, hooks }, providers] = await Promise.all([
    project.wiring.examine(project, { files: store.files, prepared, session }),
    checkProviders(project, store, prepared),
  ]);
  const version = versionAt(dist);
  if (live && live.version !== version) host.push(note('session-other-version', { running: live.version, version }));
  const isReadable = !store.read().problems.some(({ code }) => code === 'settings-unreadable');
  const areas: Record<Area, Diagnosis[]> = {
    host,
    settings: checkSettings(project, store),
    wiring: isReadable ? wiring : [note('wiring-unchecked', {})],
    providers,
    hooks,
  };
  const redact = redactor(process.env);
  const clean = (text: string): string => plain(redact(text));
  return Object.entries(areas).flatMap(([area, found]) =>
    // A provider on several events has the same to say for each.
    [...new Map(found.map((each) => [each.message, each])).values()].map((each) => ({
      area,
      level: each.level,
      ...(each.level === 'ok' ? { message: clean(each.message) } : problemJson(each, clean)),
    })),
  );
}
