import type { Diagnosis } from '@prebrief/runtime';
import { note, objectOr, plain, redactor } from '@prebrief/runtime';
import { liveSessions } from '../daemon/live-sessions.js';
import { versionAt } from '../hook/send.js';
import { dist } from '../installation.js';
import type { Project } from '../settings/project.js';
import { checkProviders } from './providers.js';
import { checkSettings } from './settings.js';

export type Area = 'host' | 'settings' | 'wiring' | 'providers' | 'hooks';

const UNCHECKED = note("Not checked, because a settings file can't be read.", 'Correct it, and run this again.');

/** All that `doctor` finds, redacted. */
export async function examine(project: Project): Promise<(Diagnosis & { area: string })[]> {
  const store = project.onDisk();
  const [prepared, sessions] = await Promise.all([project.prepare(store.read().entries), liveSessions()]);
  const live = sessions.find(({ projectDir }) => projectDir === project.dir);
  const session = live && { hostVersion: live.hostVersion, transport: live.door };
  const [{ host, wiring, hooks }, providers] = await Promise.all([
    project.wiring.examine(project, { files: store.files, prepared, session }),
    checkProviders(project, store, prepared),
  ]);
  if (live && live.version !== versionAt(dist)) {
    host.push(
      note(
        `The live session runs Prebrief ${live.version}, and this is ${versionAt(dist)}.`,
        'If it stays so after the next prompt, you have two installs: update or remove one.',
      ),
    );
  }
  const isReadable = store.read().problems.every(({ detail }) => objectOr(detail).path);
  const areas: Record<Area, Diagnosis[]> = {
    host,
    settings: checkSettings(project, store),
    wiring: isReadable ? wiring : [UNCHECKED],
    providers,
    hooks,
  };
  const redact = redactor(process.env);
  return Object.entries(areas).flatMap(([area, found]) =>
    // A provider on several events has the same to say for each.
    [...new Map(found.map((each) => [each.message, each])).values()].map((each) => ({
      area,
      ...each,
      message: plain(redact(each.message)),
      ...('fix' in each && { fix: plain(redact(each.fix)) }),
    })),
  );
}
