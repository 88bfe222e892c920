import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { redactor } from '@prebrief/runtime';
import { drawer, FORMATS } from './samples.js';

const TEXT_FILE = /\.([cm]?[jt]sx?|json|md|txt|ya?ml|toml|py|go|rs|[ch]|sh|html|css|lock|sum|log)$/;
const LARGEST_FILE = 2_000_000;

/** A developer's variables: real secrets, and values that any text may have. */
export const ENVIRONMENT = {
  GITHUB_TOKEN: FORMATS.get('ghp_')?.(drawer(1)).text,
  ANTHROPIC_API_KEY: FORMATS.get('sk-ant-')?.(drawer(2)).text,
  SERVICE_KEY: FORMATS.get('*_KEY')?.(drawer(3)).text,
  SESSION_SECRET: 'local-development-session-secret',
  POSTGRES_PASSWORD: 'postgres',
  ADMIN_PASSWORD: 'password',
  DATABASE_URL: 'postgres://postgres:postgres@localhost:5432/app',
};

/**
 * Source, documents, logs and lock files under `folder`, in a fixed order. Caches are left out,
 * because they differ from one machine to the next.
 */
export function* textFiles(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  )) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && entry.name !== '.cache') yield* textFiles(path);
    else if (entry.isFile() && TEXT_FILE.test(path) && statSync(path).size <= LARGEST_FILE)
      yield path;
  }
}

/**
 * Redacts each distinct file, up to `most` characters in all, and lists every mask with the text
 * around its start.
 */
export function measureMasks(
  files: Iterable<string>,
  most = Infinity,
): { size: number; ms: number; masks: string[] } {
  const redact = redactor(ENVIRONMENT);
  const seen = new Set<string>();
  const result = { size: 0, ms: 0, masks: [] as string[] };
  for (const file of files) {
    const text = readFileSync(file, 'utf8').replaceAll('[redacted]', '');
    const digest = createHash('sha256').update(text).digest('hex');
    if (seen.has(digest)) continue;
    seen.add(digest);
    const started = process.cpuUsage();
    const parts = redact(text).split('[redacted]');
    result.ms += process.cpuUsage(started).user / 1000;
    let at = 0;
    for (const part of parts.slice(0, -1)) {
      at = text.indexOf(part, at) + part.length;
      result.masks.push(
        `${file}: ${JSON.stringify(`${part.slice(-25)}▶${text.slice(at, at + 40)}`)}`,
      );
    }
    result.size += text.length;
    if (result.size >= most) break;
  }
  return result;
}
