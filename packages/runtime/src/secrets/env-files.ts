import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { decodeText } from '@prebrief/kit/text';
import { filesBelow, oncePerVersion } from '../files.js';
import type { Environment } from '../settings/store.js';

/** Such as `.env` or `.env.local`. A template such as `.env.example` holds no secrets. */
const ENV_FILE = /^(?!.*\.(example|sample|template|dist)(\.|$))\.env(\.|$)/i;
/** Deep enough for a workspace's packages, as in `apps/web/.env`. */
const LEVELS_BELOW = 2;
const MOST_FOLDERS = 500;
/** How long a search of the subfolders is reused. The folder itself is searched every time. */
const SEARCH_LASTS_MS = 10_000;

const searches = new Map<string, { time: number; files: string[] }>();

const findEnvFiles = (dir: string, levels: number): string[] =>
  filesBelow(dir, ENV_FILE, levels, MOST_FOLDERS);

const parseEnvFile = oncePerVersion((file) => parseEnv(decodeText(readFileSync(file))));

function variablesIn(file: string): Environment {
  try {
    return parseEnvFile(file) ?? {};
  } catch {
    // It is tried again with the next event.
    return {};
  }
}

/** The variables of each `.env` file in and just below these folders. */
export function envFilesIn(...dirs: string[]): Environment[] {
  const files = [...new Set(dirs)].flatMap((dir) => {
    const last = searches.get(dir);
    if (last && Date.now() - last.time < SEARCH_LASTS_MS)
      return [...last.files, ...findEnvFiles(dir, 0)];
    const found = findEnvFiles(dir, LEVELS_BELOW);
    searches.set(dir, { time: Date.now(), files: found });
    return found;
  });
  return [...new Set(files)].map(variablesIn);
}
