import { statSync } from 'node:fs';
import type { JsonObject } from '@prebrief/core';
import { stampOf } from '@prebrief/kit/paths';
import { objectOr } from '../json.js';
import type { KnownProblem } from '../problems/problem.js';
import type { SettingsFile } from './declarations.js';
import { SharedFiles } from './extends.js';
import { readRegular, readSettings } from './file.js';
import type { Reader } from './hosts.js';
import { mergeSettings, type Settings } from './merge.js';
import type { Scope } from './schema.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface SettingsSource {
  /** The same object for as long as nothing changed. */
  read(): Settings;
  /** `env` without what the project's files set. */
  userEnv(env: Environment): Environment;
}

/** A settings file and the name that messages use for it. */
export interface SettingsPlace {
  scope: Scope;
  path: string;
  label: string;
  /** No other file can change its entries or turn them off. Default: `false`. */
  isFixed?: boolean;
  /** Settings that were given as text, and have no file. */
  text?: string;
  /** The host is not known to trust it, so it is not read before `trust`. Default: `false`. */
  isUntrusted?: boolean;
  /** The project that it is read for. Default: none. */
  projectDir?: string;
}

interface Watched extends SettingsPlace {
  stamp: string;
  value: JsonObject;
  lastGood?: JsonObject;
  problem?: KnownProblem;
}

/** The variables that a settings file sets, each as a name and a text. */
const variablesOf = (value: JsonObject = {}): [string, string][] =>
  Object.entries(objectOr(value.env))
    .filter(([, each]) => typeof each !== 'object')
    .map(([name, each]) => [name, String(each)]);

/**
 * Reads the files again whenever they change, and keeps the last good content of one that can't be
 * read.
 */
export class SettingsStore implements SettingsSource {
  readonly #watched: Watched[];
  /** Names stay here when a file drops them, since the host's environment may keep the value. */
  readonly #setByProject = new Set<string>();
  readonly #shared = new SharedFiles();
  #files: SettingsFile[] = [];
  #merged: Settings | undefined;

  constructor(
    readonly places: readonly SettingsPlace[],
    private readonly reader?: Reader,
  ) {
    this.#watched = places.map((place) => ({ ...place, stamp: '', value: {} }));
  }

  /** The files as `read` last found them. */
  get files(): SettingsFile[] {
    return this.#files;
  }

  /** The paths at which a change can change the settings as they are now. */
  get paths(): string[] {
    this.read();
    return [...this.places.flatMap(({ path }) => path || []), ...this.#shared.paths];
  }

  /** The variables that those files set. */
  get env(): Environment {
    return Object.fromEntries(this.files.flatMap(({ value }) => variablesOf(value)));
  }

  read(): Settings {
    const changed = this.#watched.filter((watched) => this.#refresh(watched));
    if (changed.length > 0 || !this.#merged || this.#shared.hasChanged) {
      this.#files = this.#shared.expand(
        this.#watched.map((each) => ({ ...each, file: each.label })),
      );
      this.#merged = mergeSettings(this.files, this.reader);
      this.#merged.problems.push(...this.#watched.flatMap(({ problem }) => problem ?? []));
    }
    return this.#merged;
  }

  /** Whether the host lets any of the project's own files be read. */
  get readsProject(): boolean {
    return this.#watched.some(
      ({ scope, isFixed, isUntrusted }) => scope !== 'user' && !isFixed && !isUntrusted,
    );
  }

  /** For a host that has shown that it trusts the project after all. */
  trust(): void {
    for (const watched of this.#watched) watched.isUntrusted = false;
  }

  userEnv(env: Environment): Environment {
    if (this.#setByProject.size === 0) return env;
    return Object.fromEntries([
      ...Object.entries(env).filter(([name]) => !this.#setByProject.has(name.toUpperCase())),
      ...variablesOf(this.#watched.find(({ scope }) => scope === 'user')?.value),
    ]);
  }

  #refresh(watched: Watched): boolean {
    const stamp =
      watched.text ?? (isAbsent(watched.path) ? '' : stampOf(watched.path) || 'unreadable');
    if (stamp === watched.stamp || watched.isUntrusted) return false;
    watched.stamp = stamp;
    const load = (): Buffer =>
      stamp && watched.text === undefined ? readRegular(watched.path) : Buffer.from(stamp || '{}');
    const read = readSettings(watched.label, load, watched.lastGood, 'settings-unreadable');
    watched.value = read.value;
    watched.lastGood = read.good ?? watched.lastGood;
    watched.problem = read.problem;
    if (watched.scope !== 'user') {
      for (const [name] of variablesOf(watched.value)) this.#setByProject.add(name.toUpperCase());
    }
    return true;
  }
}

/**
 * A folder in a settings file's place, or one that may not be entered, is a problem and not an
 * absence.
 */
function isAbsent(path: string): boolean {
  try {
    return !statSync(path, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}
