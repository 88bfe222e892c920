import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';

export type Role = 'tuned on' | 'held out';

const SETS: Record<Role, string[]> = {
  'tuned on': ['open', 'tuning', 'tuning-2', 'tuning-3', 'blind', 'long-tasks'],
  'held out': ['held-out'],
};
const CACHE = fileURLToPath(new URL('../../../node_modules/.cache/prebrief-selection', import.meta.url));

const labelled = z.object({ prompt: z.string(), relevant: z.array(z.string()), acceptable: z.array(z.string()) });
const set = z.object({
  corpora: z.array(z.object({ package: z.string(), dir: z.string(), cases: z.array(labelled) })),
});

export type Case = z.output<typeof labelled>;

export interface Corpus {
  name: string;
  role: Role;
  /** The folder of its documents. */
  dir: string;
  cases: Case[];
}

/** The labelled corpora of one role. Their documents are fetched on first use. */
export function loadCorpora(role: Role): Corpus[] {
  const corpora = new Map<string, Corpus>();
  for (const file of SETS[role]) {
    const json: unknown = JSON.parse(readFileSync(new URL(`sets/${file}.json`, import.meta.url), 'utf8'));
    for (const each of set.parse(json).corpora) {
      const name = `${each.package} ${each.dir}`;
      const cases = [...(corpora.get(name)?.cases ?? []), ...each.cases];
      corpora.set(name, { name, role, dir: join(unpacked(each.package), each.dir), cases });
    }
  }
  return [...corpora.values()];
}

function unpacked(spec: string): string {
  const dir = join(CACHE, spec.replaceAll('/', '+'));
  if (existsSync(dir)) return dir;
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, 'staging-'));
  try {
    execFileSync('npm', ['pack', spec, '--ignore-scripts', '--loglevel=error', '--pack-destination', cwd], { cwd });
    execFileSync('tar', ['-xzf', ...readdirSync(cwd)], { cwd });
    renameSync(join(cwd, 'package'), dir);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  return dir;
}
