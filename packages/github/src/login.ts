import { tmpdir } from 'node:os';
import { type Access, type Connections, Memo } from '@prebrief/kit/http';

const GH_LIMIT_MS = 3000;
const FRESH_MS = 60_000;
/** gh would print an enterprise token from these for any host that it is asked about. */
const TOKEN_VARIABLE = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/i;

const sessions = new WeakMap<Connections, Memo<string | undefined>>();

/** The token that `gh auth login` stored for exactly this host. */
export function loginAt(host: string, { connections, userEnv, run }: Access): Promise<string | undefined> {
  const logins = sessions.get(connections) ?? new Memo(FRESH_MS);
  sessions.set(connections, logins);
  return logins.get(host, async () => {
    const { runCommand } = await import('@prebrief/kit/process');
    const { exitCode, stdout } = await runCommand({
      file: 'gh',
      args: ['auth', 'token', '--hostname', host],
      // Windows looks for a program in the current folder first, so that must not be the project.
      cwd: tmpdir(),
      env: Object.fromEntries(Object.entries(userEnv).filter(([name]) => !TOKEN_VARIABLE.test(name))),
      deadline: Math.min(run.deadline, Date.now() + GH_LIMIT_MS),
      signal: run.signal,
    });
    return exitCode === 0 ? /^[!-~]+$/.exec(stdout.toString().trim())?.[0] : undefined;
  });
}
