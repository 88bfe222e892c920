import { existsSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ancestors, stampOf } from '../paths/index.js';
import type { Command } from '../process/run.js';
import { readText } from '../text/read.js';

type Texts = Readonly<Record<string, string>>;

/** A package.json. A field that is missing or of the wrong type is empty. */
export interface Manifest {
  readonly [field: string]: unknown;
  name: string;
  version: string;
  bin: Texts;
  config: Texts;
  scripts: Texts;
  dependencies: Texts;
  devDependencies: Texts;
}

const MANAGERS = { 'pnpm-lock.yaml': 'pnpm', 'pnpm-workspace.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };

const fieldsOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value ? Object.entries(value) : [];

function manifestOf(value: unknown): Manifest {
  const fields = Object.fromEntries(fieldsOf(value));
  const text = (each: unknown): string => (typeof each === 'string' ? each : '');
  const texts = (name: string): Texts =>
    Object.fromEntries(
      fieldsOf(fields[name]).flatMap(([key, each]) => (typeof each === 'string' ? [[key, each]] : [])),
    );
  return {
    ...fields,
    ...{ name: text(fields.name), version: text(fields.version), bin: texts('bin'), config: texts('config') },
    ...{ scripts: texts('scripts'), dependencies: texts('dependencies'), devDependencies: texts('devDependencies') },
  };
}

/** Nothing if the text is no JSON. */
export function parseManifest(text: string): Manifest | undefined {
  try {
    return manifestOf(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** One that is missing or broken has nothing in it. */
export const readManifest = (dir: string): Manifest =>
  parseManifest(readText(join(dir, 'package.json'))) ?? manifestOf({});

/** The folder of a package, as Node finds it from `dir`. */
export const installedAt = (name: string, dir: string): string | undefined =>
  ancestors(dir)
    .map((each) => join(each, 'node_modules', name))
    .find((each) => stampOf(join(each, 'package.json')));

/** By the lockfiles from `dir` up to `top`. */
export const packageManagerOf = (dir: string, top: string): string =>
  Object.entries(MANAGERS).find(([sign]) => ancestors(dir, top).some((each) => existsSync(join(each, sign))))?.[1] ??
  'npm';

/** `env` with what a package manager sets for the scripts in `dir`. */
export function scriptEnv(dir: string, env: Command['env']): Command['env'] {
  const { name, version, config } = readManifest(dir);
  const bins = ancestors(dir).map((each) => join(each, 'node_modules/.bin'));
  return {
    ...env,
    ...Object.fromEntries(Object.entries(config).map(([key, value]) => [`npm_package_config_${key}`, value])),
    PATH: [...bins, env.PATH ?? env.Path ?? [], dirname(process.execPath)].flat().join(delimiter),
    INIT_CWD: dir,
    npm_package_json: join(dir, 'package.json'),
    npm_package_name: name,
    npm_package_version: version,
    // pnpm would take a copy's links for a broken install, and redo it.
    pnpm_config_verify_deps_before_run: 'false',
  };
}

/** Whether one of `sources` was written or deleted after the last of `outputs`. */
export function isStale(outputs: readonly string[], sources: readonly string[]): boolean {
  const timeOf = (path: string): number => statSync(ancestors(path).find(existsSync) ?? path).mtimeMs;
  const newest = (files: readonly string[]): number => files.reduce((time, file) => Math.max(time, timeOf(file)), 0);
  return newest(sources) > newest(outputs);
}
