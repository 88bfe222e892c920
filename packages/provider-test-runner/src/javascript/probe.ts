// Puts the files of ../../probe where a command can load them, and reads what they have written
// down.
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative, sep } from 'node:path';
import type { Failure, StartingRun, Test } from '@prebrief/kit/edits';
import { worktreesBelow } from '@prebrief/kit/git';
import { shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { PROBE_FOLDER } from '../probe-folder.js';
import {
  type ScriptNote,
  type SeenProcess,
  type Surroundings,
  surroundingsOf,
} from './surroundings.js';

type Variables = StartingRun['env'];

/** How a runner was started. */
export interface Launch {
  node: string;
  /** All of Node's arguments. */
  args: string[];
  env: Variables;
  /** Vitest's folder, Node's own flags, and Vitest's arguments. */
  vitest?: { home: string; flags: string[]; args: string[] };
}

/** One start of a runner. */
export interface RunnerRecord extends Surroundings {
  runner: string;
  dir: string;
  launch: Launch;
  /** Its own process and those above it. */
  processes: SeenProcess[];
  hasEnded?: boolean;
  /** Absent if a signal ended it. */
  hasFailed?: boolean;
  /** Whether it could run just the tests that are related to some files. */
  canSelect?: boolean;
  ms?: number;
  passed: readonly Test[];
  skipped: readonly Test[];
  failures: readonly Failure[];
  files?: readonly string[];
  /** The project's files that Vitest has loaded. */
  modules?: string[];
  /** What AVA has printed. */
  tap?: string;
}

/** A process of a package manager's that has failed. */
export interface ScriptRecord {
  pid: number;
  dir: string;
  line: string;
}

/**
 * Jest runs only the tests that reach these files, and none if they are in more than `most` files.
 */
interface Selection {
  files: readonly string[];
  most: number;
}

export const probeIn = (scratch: string): string => join(scratch, 'probe');

/** Stands in for `node` once, to bring the probe back where a script has replaced NODE_OPTIONS. */
const shim = (folder: string, preloads: string): string => `#!/bin/sh
_pb_folder=${shellWord(folder)}
case $NODE_OPTIONS in *"$_pb_folder"*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS "${shellWord(preloads)} ;; esac
while case $PATH in *"$_pb_folder/bin:"*) ;; *) false ;; esac; do PATH=\${PATH%%"$_pb_folder/bin:"*}\${PATH#*"$_pb_folder/bin:"}; done
exec node "$@"
`;

/** Gives `env` with the variables that load the probe. */
export function installProbe(
  scratch: string,
  dir: string,
  env: Variables,
  related?: Selection,
): Variables {
  const folder = probeIn(scratch);
  mkdirSync(join(folder, 'bin'), { recursive: true });
  cpSync(PROBE_FOLDER, folder, { recursive: true });
  const options =
    `${env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(join(folder, 'preload.cjs'))}`.trim();
  const preloads = String(options.match(/--require "[^"]+(?:clean-up|preload)\.cjs"/g)?.join(' '));
  // In a copy, PWD is the copy's folder.
  const worktrees = worktreesBelow(dir).map((each) =>
    join(env.PWD ?? dir, relative(dir, each), sep),
  );
  writeFileSync(
    join(folder, 'given.json'),
    JSON.stringify({ starter: process.pid, preloads, worktrees, related }),
  );
  writeFileSync(join(folder, 'bin/node'), shim(folder, preloads), { mode: 0o755 });
  const isJavaScript = Boolean(readText(join(dir, 'package.json')));
  return {
    ...env,
    NODE_OPTIONS: options,
    PATH: isJavaScript ? [join(folder, 'bin'), env.PATH].join(delimiter) : env.PATH,
  };
}

/** The variables that a runner had in `dir`, without those that belong to a run that is over. */
export function withoutProbe(env: Variables, dir: string, scratch: string): Variables {
  const keep = (text: string): string => (text.includes(scratch) ? '' : text);
  return {
    ...Object.fromEntries(Object.entries(env).filter(([, value = '']) => keep(value) === value)),
    NODE_OPTIONS: env.NODE_OPTIONS?.replace(/--require "[^"]+"/g, keep).trim(),
    PATH: env.PATH?.split(delimiter).filter(keep).join(delimiter),
    PWD: dir,
    PREBRIEF_RUN: undefined,
  };
}

function recordsIn<T>(scratch: string, kind: string): T[] {
  const names = readdirSync(probeIn(scratch)).filter((name) => name.startsWith(kind));
  // A process that was killed as it wrote has left half a file.
  const texts = names
    .map((name) => readText(join(probeIn(scratch), name)))
    .filter((text) => text.endsWith('}'));
  return texts.map((text) => JSON.parse(text));
}

export function runnersIn(scratch: string): RunnerRecord[] {
  const notes = recordsIn<ScriptNote>(scratch, 'note-');
  return recordsIn<RunnerRecord>(scratch, 'runner-').map((record) => ({
    ...record,
    ...surroundingsOf(record.processes, notes),
  }));
}

export const failedScriptsIn = (scratch: string): ScriptRecord[] => recordsIn(scratch, 'script-');

/** The folders of the packages whose `test` script has started. */
export const testedIn = (scratch: string): string[] =>
  recordsIn<ScriptNote>(scratch, 'note-').flatMap(({ name, manifest }) =>
    name === 'test' && manifest ? dirname(manifest) : [],
  );
