import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { cacheFolder } from '../cache.js';

/** What the oracle and the product both get: the machine's programs, none of its settings, and no downloads. */
export function environmentFor(dir: string): Record<string, string> {
  const { PATH = '', RUSTUP_HOME = join(homedir(), '.rustup') } = process.env;
  const venv = join(dir, '.venv');
  return {
    PATH,
    ...(existsSync(venv) && { PATH: `${join(venv, 'bin')}${delimiter}${PATH}`, VIRTUAL_ENV: venv }),
    HOME: cacheFolder('home'),
    LANG: 'C.UTF-8',
    RUSTUP_HOME,
    CARGO_NET_OFFLINE: 'true',
    GOPROXY: 'off',
    GOTOOLCHAIN: 'local',
    npm_config_update_notifier: 'false',
  };
}
