import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside } from '../paths/index.js';
import { type Confinement, type Walls, wordsFor } from '../process/confinement.js';
import { type Command, runCommand } from '../process/run.js';

/**
 * Below the home folder: where tools keep what they can make again, and which they can't work
 * without.
 */
const CACHES = [
  '.cache',
  'Library/Caches',
  '.npm',
  '.cargo',
  '.gradle',
  '.m2',
  '.nx',
  '.local/share/pnpm/store',
];
const CACHE_VARIABLES = [
  'XDG_CACHE_HOME',
  'GOCACHE',
  'CARGO_HOME',
  'GRADLE_USER_HOME',
  'UV_CACHE_DIR',
];

/**
 * Lets a command write only to `walls.writable`, to `scratch` and to the tools' caches. It gives
 * nothing where the machine can't enforce that, which it learns by trying to write elsewhere.
 */
export async function confine(
  walls: Walls,
  scratch: string,
  limits: Pick<Command, 'env' | 'signal' | 'deadline'>,
): Promise<Confinement | undefined> {
  const home = limits.env.HOME ?? homedir();
  const caches = [
    ...CACHES.map((name) => join(home, name)),
    ...CACHE_VARIABLES.flatMap((name) => limits.env[name] ?? []),
  ];
  const harmless = caches.filter(
    (dir) => existsSync(dir) && !(walls.hidden && isInside(dir, walls.hidden)),
  );
  const writable = [...walls.writable, scratch, '/dev', '/proc', ...harmless];
  const words = wordsFor({ ...walls, writable });
  if (!words) return undefined;

  const [file = '', ...args] = [...words, 'sh', '-c', WALLS_TRIAL, scratch];
  const { exitCode } = await runCommand({ ...limits, cwd: scratch, file, args });
  if (exitCode !== 0) return undefined;

  const temporary = join(scratch, 't');
  mkdirSync(temporary);
  const javaOptions = `${limits.env.JAVA_TOOL_OPTIONS ?? ''} -Djava.io.tmpdir=${temporary}`.trim();
  // A daemon that is already running would do the work outside the walls, on the present content.
  const noDaemons = {
    NX_DAEMON: 'false',
    TURBO_DAEMON: 'false',
    DISABLE_SPRING: '1',
    GRADLE_OPTS: `${limits.env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false`.trim(),
  };
  // Nx keeps its sockets below /tmp, whatever TMPDIR says.
  const folders = { TMPDIR: temporary, NX_SOCKET_DIR: join(scratch, 'nx') };
  // A tool could not make the usual folder of caches where it is missing.
  const hasCache = limits.env.XDG_CACHE_HOME || existsSync(join(home, '.cache'));
  const cache = hasCache ? undefined : { XDG_CACHE_HOME: join(scratch, 'cache') };
  return {
    words,
    writable,
    env: { ...folders, ...cache, JAVA_TOOL_OPTIONS: javaOptions, ...noDaemons },
  };
}

/** Succeeds if it can write in the folder `$0`, and not beside it. */
export const WALLS_TRIAL = 'true > "$0/inside" && ! mkdir "$0.outside"';
