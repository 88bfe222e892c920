import { type SimpleGit, simpleGit } from 'simple-git';
import { withoutCredentials } from './credentials.js';
import type { Place } from './place.js';

/** Where the user's configuration lives. Other `GIT_` variables would point git away from `cwd`. */
const PASSED_ON =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|CEILING_DIRECTORIES)$/i;
/** simple-git refuses these, and reading needs none of them. */
const DROPPED = /^(GIT_.*|EDITOR|VISUAL|PAGER|PREFIX|SSH_ASKPASS)$/i;

/**
 * A simple-git that takes no lock and fetches nothing, and for which every exit but 0 is an error.
 * simple-git waits 50 ms after a command that prints nothing, so a frequent one should print.
 */
export function createClient({ cwd, env, signal }: Place): SimpleGit {
  const inherited = Object.entries(env).filter(
    ([name, value]) => value !== undefined && (PASSED_ON.test(name) || !DROPPED.test(name)),
  );
  return simpleGit({
    baseDir: cwd,
    binary: ['git', '--no-optional-locks'],
    config: ['core.quotePath=false'],
    completion: { onClose: true, onExit: false },
    abort: signal,
    allowEnvironment: [
      ...inherited.flatMap(([name]) => (PASSED_ON.test(name) ? name : [])),
      'GIT_NO_LAZY_FETCH',
    ],
    allowConfig: inherited.flatMap(([name, value = '']) =>
      /^GIT_CONFIG_KEY_/i.test(name) ? value : [],
    ),
    errors: (error, { exitCode, stdErr }) =>
      exitCode === 0 || signal?.aborted
        ? error
        : Buffer.from(explain(Buffer.concat(stdErr).toString(), exitCode)),
  }).env({ ...Object.fromEntries(inherited), GIT_NO_LAZY_FETCH: '1', LC_ALL: 'C' });
}

function explain(stderr: string, exitCode: number | null): string {
  if (/spawn git ENOENT/.test(stderr))
    return 'git was not found. Install it, or add its folder to PATH.';
  const said = stderr.slice(0, 1000).trim().split(/\s+/).map(withoutCredentials).join(' ');
  return `git failed: ${said || (exitCode === null ? 'it was killed' : `exit code ${exitCode}`)}`;
}

/** Whether git's error says this. Messages are in English, because the client sets the locale. */
export const says = (error: unknown, pattern: RegExp): boolean =>
  error instanceof Error && pattern.test(error.message);
