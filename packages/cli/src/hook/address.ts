// Where a project's process and its sessions listen.
//
// A process's address is a folder that holds its socket, under a name that no other process has had.
// So a client that removes a dead process's socket can never remove the successor's by mistake. On
// Windows the address is a named pipe, which ends with its process.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivate } from '@prebrief/kit/paths';
import type { Environment } from '@prebrief/runtime';
import { digestOf } from '@prebrief/runtime/digest';
import { folderNames } from '@prebrief/runtime/files';
import { linkedFolder } from '@prebrief/runtime/project-cli';

/** A socket's path may be 103 bytes long on macOS, and a slash and its name take seven of them. */
const MAX_ADDRESS_BYTES = 96;

export const WINDOWS_PIPES = '\\\\.\\pipe\\';

/** These variables hold for a whole process, so only sessions that agree on them can share one. */
const PROCESS_VARIABLES = [
  'HOME',
  'USERPROFILE',
  'NODE_OPTIONS',
  'NODE_EXTRA_CA_CERTS',
  'NODE_TLS_REJECT_UNAUTHORIZED',
  'NODE_USE_SYSTEM_CA',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
];

export const processVariablesOf = (env: Environment): string =>
  PROCESS_VARIABLES.map((name) => env[name]).join('\0');

/** The folders that may hold sockets, best first. */
export function runtimeFolders(env: Environment, platform = process.platform): string[] {
  const name = `prebrief-${process.getuid?.() ?? env.USERNAME}`;
  const usual =
    platform === 'win32' ? [env.TEMP, env.LOCALAPPDATA] : [env.TMPDIR, '/tmp', env.XDG_RUNTIME_DIR];
  const bases = env.PREBRIEF_RUNTIME_DIR ? [env.PREBRIEF_RUNTIME_DIR] : usual;
  return [...new Set(bases.flatMap((base) => (base ? join(base, name) : [])))];
}

/** A process's address (`main`) or a session's socket (`sock`). It depends only on `keys`. */
export function socketIn(
  folder: string,
  kind: 'main' | 'sock',
  keys: readonly string[],
  platform = process.platform,
): string {
  const name = `${digestOf(folder, ...keys)}.${kind}`;
  return platform === 'win32' ? `${WINDOWS_PIPES}prebrief-${name}` : join(folder, name);
}

/** Where the project's process may listen, best first. Each folder is made when its turn comes. */
export function* addressesOf(projectDir: string, dist: string, env: Environment) {
  // The address stays the same over an upgrade, so that the new version meets the old one's
  // process. Yarn's Plug'n'Play has no link to the install, and names each version's folder anew.
  const linked = linkedFolder({ projectDir, cliDir: join(dist, '..') });
  const install = linked.replace(/(?<=unplugged).*/, '');
  for (const folder of runtimeFolders(env)) {
    const address = socketIn(folder, 'main', [install, projectDir, processVariablesOf(env)]);
    if (Buffer.byteLength(address) <= MAX_ADDRESS_BYTES && makePrivate(folder))
      yield { folder, address };
  }
}

/** The socket at a process's address. Nothing where there is none. */
export function socketAt(address: string): string | undefined {
  if (process.platform === 'win32') return address;
  const [name] = folderNames(address);
  return name && join(address, name);
}

/** Tells a socket from an earlier or a later one at the same path. Nothing where there is none. */
export function identityOf(socket: string): string | undefined {
  // Looking at one of Windows's pipes would connect to it.
  if (process.platform === 'win32') return undefined;
  try {
    const stats = lstatSync(socket, { throwIfNoEntry: false });
    return stats && `${stats.ino}-${stats.birthtimeMs}`;
  } catch {
    return undefined;
  }
}
