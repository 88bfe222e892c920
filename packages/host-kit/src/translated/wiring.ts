import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { realPath } from '@prebrief/kit/paths';
import {
  asFinding,
  type Diagnosis,
  type DraftFile,
  type Environment,
  finding,
  type Host,
  type HostWiring,
  isDisabled,
  jsonMistake,
  type KnownProblem,
  note,
  type Owner,
  ok,
  orElse,
  type Prepared,
  type ProjectDraft,
  problemOf,
  projectCli,
  type SettingsFile,
} from '@prebrief/runtime';
import { findProject } from '../project.js';
import { settingsPlace } from '../settings/places.js';
import { type Hook, hooksIn, withHooks } from '../wiring/hook-file.js';
import { cliOnPath, isReachable } from '../wiring/reach.js';
import { type Locating, textAt, valueIn } from './locator.js';
import { lossesOf } from './losses.js';

export interface WiredFile extends DraftFile {
  owner: Owner;
  text: string;
  hooks: Hook[];
}

export interface Wiring {
  host: Host;
  locating: Locating;
  markers: readonly string[];
  userFile(env: Environment): string;
  /** The text of a new file. Default: an empty object. */
  blank?: string;
  /** The host reads the file with comments in it. Default: `false`. */
  allowsComments?: boolean;
  /** The only keys that the host takes at the top of the file. Default: any. */
  keys?: readonly string[];
  /** For each of the host's events, the item for its list of hooks. */
  hooks(owner: Owner): Record<string, JsonObject>;
  /** What the user must do, besides trusting the folder. Default: nothing. */
  nextSteps?(dir: string, owner: Owner): string[];
  /** What else keeps the host from running these files' hooks. */
  check(project: ProjectDraft, files: readonly WiredFile[]): Diagnosis[];
}

/** By this blank line, a file that was there and held nothing is told from one that `init` made, which `uninstall` deletes. */
const WAS_THERE = '{\n\n';

/** One fixed set of hooks, so that editing entries never changes what a team committed or a user approved. */
export function translatedWiring(wiring: Wiring): HostWiring {
  const { host, locating, markers, blank = '{}\n', allowsComments = false, keys } = wiring;

  /** Why the host runs none of the file's hooks. Some say nothing of it. */
  function mistakeIn(text: string): string | undefined {
    const unknown = keys && Object.keys(valueIn(text) ?? {}).find((key) => !keys.includes(key));
    return jsonMistake(text, allowsComments) ?? (unknown && `the unknown key "${unknown}"`);
  }

  /** Also in a file that can't be read, such as one in UTF-16. */
  const hasOurs = (text: string): boolean =>
    valueIn(text) === undefined
      ? text.replaceAll('\0', '').includes(`PREBRIEF_HOST=${host.name}`)
      : hooksIn(text, host.name).length > 0;

  function fileOf({ dir }: ProjectDraft, owner: Owner): DraftFile {
    if (owner === 'project') return { path: join(dir, locating.file), label: locating.file };
    const path = wiring.userFile(process.env);
    return { path, label: path.startsWith(`${homedir()}/`) ? path.replace(homedir(), '~') : path };
  }

  function wiredFiles(project: ProjectDraft, files: readonly SettingsFile[]): WiredFile[] {
    const owners = (['user', 'project'] as const).filter((owner) => files.some(({ scope }) => scope === owner));
    return owners.flatMap((owner) => {
      const file = fileOf(project, owner);
      const isDrafted = project.draft.changes.some(({ path }) => path === file.path);
      const text = isDrafted ? (project.draft.read(file) ?? '') : textAt(file.path);
      return hasOurs(text) ? { ...file, owner, text, hooks: hooksIn(text, host.name) } : [];
    });
  }

  function edit(project: ProjectDraft, owner: Owner, wanted: Record<string, JsonObject>): void {
    const file = fileOf(project, owner);
    const found = project.draft.read(file);
    const before = found?.trim() ? found : blank;
    try {
      const isUnwiring = Object.keys(wanted).length === 0;
      const mistake = isUnwiring && valueIn(before) !== undefined ? undefined : mistakeIn(before);
      if (mistake) throw new Error(`It is not valid JSON for ${host.title} (${mistake}). Fix it and try again.`);
      const after = withHooks(before, host.name, wanted);
      if (after === before) return;
      if (found !== undefined && before === blank) project.draft.write(file, after.replace('{\n', WAS_THERE));
      else if (after.replace(WAS_THERE, '{\n') !== blank) project.draft.write(file, after);
      else project.draft.write(file, before.startsWith(WAS_THERE) ? blank : undefined);
    } catch (error) {
      throw new Error(`${file.label}: ${error instanceof Error ? error.message : error} Nothing was written.`);
    }
  }

  /** The copies of 1.0.0 that a hook would start or defer to. No other version has this file. */
  function tooOld({ dir }: ProjectDraft, owners: readonly Owner[]): KnownProblem[] {
    const own = projectCli(dir)?.file;
    return [own, own && !owners.includes('user') ? undefined : cliOnPath()].flatMap((file) =>
      file && existsSync(join(dirname(realPath(file)), 'serve.cjs'))
        ? problemOf('copy-too-old', { host: host.title, file })
        : [],
    );
  }

  function checkWiring(
    project: ProjectDraft,
    files: readonly WiredFile[],
    settings: readonly SettingsFile[],
  ): Diagnosis[] {
    const init = (owner: Owner): string =>
      `${project.cli} init --yes --host ${host.name}${owner === 'user' ? ' --user' : ''}`;
    const unreadable = files.flatMap(({ label, text }) => {
      const mistake = mistakeIn(text);
      return mistake
        ? finding('hooks-unreadable', { host: host.title, file: label, how: `Correct this: ${mistake}.` })
        : [];
    });
    if (unreadable.length > 0) return unreadable;
    const own = wiring.check(project, files);
    if (files.length === 0)
      return own.length > 0 ? own : [finding('wiring-absent', { host: host.title, init: init('project') })];
    const outdated = files.flatMap(({ owner, label, text }) => {
      const wanted = wiring.hooks(owner);
      return withHooks(text, host.name, wanted) === text
        ? []
        : finding('wiring-stale', { file: label, init: init(owner) });
    });
    const hasEntries = settings.some(({ scope, value }) => scope !== 'user' && Object.keys(value).length > 0);
    const isUntrusted = hasEntries && !locating.isTrusted(project.dir, process.env);
    const findings = [
      ...outdated,
      ...tooOld(
        project,
        files.map(({ owner }) => owner),
      ).map(asFinding),
      ...(files.some(({ owner }) => isReachable(project, owner)) ? [] : [finding('wiring-unreachable', {})]),
      ...(isUntrusted ? [note('host-untrusted', { host: host.title, dir: project.dir })] : []),
      ...(isDisabled(process.env) ? [finding('prebrief-disabled', {})] : []),
      ...own,
    ];
    return orElse(findings, `${host.title} is wired in ${files.map(({ label }) => label).join(' and ')}.`);
  }

  function checkEntries(prepared: readonly Prepared[]): Diagnosis[] {
    const notes = prepared.flatMap((each) =>
      lossesOf(each, host.capabilities('command')).map((loss) =>
        note('entry-degraded', { host: host.title, entry: `${each.entry.provider} on ${each.entry.event}`, loss }),
      ),
    );
    return notes.length > 0 || prepared.length === 0 ? notes : [ok(`No entry loses anything in ${host.title}.`)];
  }

  return {
    host,
    findProject,
    settingsFile: settingsPlace,
    sharedPaths: [locating.file],
    markers,
    isWired: (project, files) => wiredFiles(project, files).length > 0,
    nextSteps: (project, owner) => [
      ...tooOld(project, [owner]).map(({ line }) => line),
      ...(owner === 'project' && !locating.isTrusted(project.dir, process.env)
        ? [`${host.title} runs a project's hooks only in a folder that you trust: say yes when it asks.`]
        : []),
      ...(wiring.nextSteps?.(project.dir, owner) ?? []),
    ],
    isReachable,
    wire: async (project, owner) => edit(project, owner, wiring.hooks(owner)),
    rewire: async () => {},
    unwire(project, owner) {
      if (hasOurs(textAt(fileOf(project, owner).path))) edit(project, owner, {});
    },
    examine: async (project, { files, prepared }) => ({
      host: checkEntries(prepared),
      wiring: checkWiring(project, wiredFiles(project, files), files),
      hooks: [],
    }),
  };
}
