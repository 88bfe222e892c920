// What `init` writes, `doctor` checks and `uninstall` removes in a translated host.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import {
  type Diagnosis,
  type DraftFile,
  type Environment,
  finding,
  type Host,
  type HostWiring,
  jsonMistake,
  messageOf,
  note,
  type Owner,
  type ProjectDraft,
  type SettingsFile,
} from '@prebrief/runtime';
import { textAt, valueIn } from '../files.js';
import { findProject } from '../project.js';
import { hookLine, type Route, routeFrom, USER_ROUTE } from '../script/lines.js';
import { settingsPlace } from '../settings/places.js';
import { checkEntries, checkWiredFile, initCommand, wiringReport } from '../wiring/check.js';
import { draftFiles, ignoredScript, scriptFiles } from '../wiring/generated.js';
import { type Hook, hooksIn, type WantedHook, withHooks } from '../wiring/hook-file.js';
import { isReachable } from '../wiring/reach.js';
import { markOf, type TranslatedLocator } from './locator.js';

/**
 * A file that `init` made is deleted when it is blank again. So a blank file that was there already
 * is marked, with an empty line after its opening brace.
 */
const WAS_BLANK = '{\n\n';

/**
 * Edits a file such that taking the hooks out again leaves it as it was found. Gives its new text,
 * or nothing if it is to be absent. `blank` is the text of a file without hooks.
 */
function editReversibly(
  found: string | undefined,
  blank: string,
  edit: (text: string) => string,
): string | undefined {
  // An empty file gets an empty line at its end, which is followed by the white space that it had.
  const wasEmpty = `${blank}\n`;
  let before = found ?? blank;
  if (before.trim() === '') before = wasEmpty + before;

  const after = edit(before);
  if (after === before) return found;
  if (found === blank) return after.replace('{\n', WAS_BLANK);
  if (after.startsWith(wasEmpty)) return after.slice(wasEmpty.length);
  if (after.replace(WAS_BLANK, '{\n') !== blank) return after;
  return before.startsWith(WAS_BLANK) ? blank : undefined;
}

/** A host's file with hooks of Prebrief's. */
export interface HookFile extends DraftFile {
  scope: Owner;
  text: string;
  /** Only Prebrief's hooks. */
  hooks: Hook[];
}

/** What sets one host's file of hooks apart. */
export interface Wiring {
  host: Host;
  locator: TranslatedLocator;
  /** Files and folders that show that a project's people use this host. */
  markers: readonly string[];
  userFile(env: Environment): string;
  /** The text of a new file. Default: an empty object. */
  blank?: string;
  /** The host reads the file with comments in it. Default: `false`. */
  allowsComments?: boolean;
  /** The only keys that the host takes at the top of the file. Default: any. */
  keys?: readonly string[];
  /** How a project's line gets to hook.sh. Default: by a search from the hook's folder. */
  route?: Route;
  /** The host's own names of the events to wire. */
  events: readonly string[];
  /** Gives the item for an event's list of hooks. */
  itemFor(event: string, command: string): JsonObject;
  /** What the user must do, besides trusting the folder. Default: nothing. */
  nextSteps?(dir: string, owner: Owner): string[];
  /** What else keeps the host from running these files' hooks. */
  check(project: ProjectDraft, files: readonly HookFile[]): Diagnosis[];
}

/**
 * These hosts get one fixed set of hooks, so that editing entries never changes what a team has
 * committed or a user has approved.
 */
export function translatedWiring(wiring: Wiring): HostWiring {
  const { host, locator, markers, blank = '{}\n', allowsComments = false, keys } = wiring;
  const { name, title } = host;
  const isOurs = (command: string): boolean => command.includes(`PREBRIEF_HOST=${name}`);
  const isTrusted = ({ dir }: ProjectDraft): boolean => locator.isTrusted(dir, process.env);

  function wantedHooks(owner: Owner): WantedHook[] {
    const route = owner === 'user' ? USER_ROUTE : (wiring.route ?? routeFrom('$PWD', 'project'));
    const mark = `PREBRIEF_HOST=${markOf(name, owner)} `;
    return wiring.events.map((event) => ({
      event,
      item: wiring.itemFor(event, hookLine(route, event, mark, locator.messageOutput)),
    }));
  }

  /** Says why the host runs none of the file's hooks, which some hosts keep to themselves. */
  function mistakeIn(text: string): string | undefined {
    const unknown = keys && Object.keys(valueIn(text) ?? {}).find((key) => !keys.includes(key));
    return jsonMistake(text, allowsComments) ?? (unknown && `the unknown key "${unknown}"`);
  }

  function fileOf({ dir }: ProjectDraft, owner: Owner): DraftFile {
    if (owner === 'project') return { path: join(dir, locator.file), label: locator.file };
    const path = wiring.userFile(process.env);
    return { path, label: path.startsWith(`${homedir()}/`) ? path.replace(homedir(), '~') : path };
  }

  /** Gives the scope's file as it stands in the draft, if it has hooks of ours. */
  function hookFileOf(project: ProjectDraft, scope: Owner): HookFile | undefined {
    const file = fileOf(project, scope);
    // The draft refuses to read a file that is not UTF-8, which must only fail an edit.
    const isDrafted = project.draft.changes.some(({ path }) => path === file.path);
    const text = isDrafted ? (project.draft.read(file) ?? '') : textAt(file.path);
    const value = valueIn(text);
    const hooks = hooksIn(value).filter(({ command }) => isOurs(command));
    // Our hooks are also looked for in a file that can't be parsed, such as one in UTF-16.
    const hasOurs = value === undefined ? isOurs(text.replaceAll('\0', '')) : hooks.length > 0;
    return hasOurs ? { ...file, scope, text, hooks } : undefined;
  }

  const hookFilesOf = (project: ProjectDraft, settings: readonly SettingsFile[]): HookFile[] =>
    (['user', 'project'] as const)
      .filter((owner) => settings.some(({ scope }) => scope === owner))
      .flatMap((owner) => hookFileOf(project, owner) ?? []);

  function draftHooks(project: ProjectDraft, owner: Owner, wanted: readonly WantedHook[]): void {
    function edit(text: string): string {
      // Our hooks can be taken out of any file that we can parse, even if the host can't.
      const canUnwire = wanted.length === 0 && valueIn(text) !== undefined;
      const mistake = !canUnwire && mistakeIn(text);
      if (mistake)
        throw new Error(`It is not valid JSON for ${title} (${mistake}). Fix it and try again.`);
      return withHooks(text, isOurs, wanted);
    }
    const file = fileOf(project, owner);
    const found = project.draft.read(file);
    try {
      project.draft.write(file, editReversibly(found, blank, edit));
    } catch (error) {
      throw new Error(`${file.label}: ${messageOf(error)} Nothing was written.`);
    }
  }

  function checkWiring(project: ProjectDraft, settings: readonly SettingsFile[]): Diagnosis[] {
    const files = hookFilesOf(project, settings);
    for (const { label, text } of files) {
      const mistake = mistakeIn(text);
      const how = `Correct this: ${mistake}.`;
      if (mistake) return [finding('hooks-unreadable', { host: title, file: label, how })];
    }
    const own = wiring.check(project, files);
    if (files.length === 0) {
      const init = initCommand(project.cli, 'project', name);
      return own.length > 0 ? own : [finding('wiring-absent', { host: title, init })];
    }

    const findings = files.flatMap((file) => {
      const isCurrent = withHooks(file.text, isOurs, wantedHooks(file.scope)) === file.text;
      return checkWiredFile(project, { ...file, isCurrent }, name);
    });
    const hasEntries = settings.some(
      ({ scope, value }) => scope !== 'user' && Object.keys(value).length > 0,
    );
    if (hasEntries && !isTrusted(project))
      findings.push(note('host-untrusted', { host: title, dir: project.dir }));
    return wiringReport(
      [...findings, ...own],
      files.some(({ scope }) => isReachable(project, scope)),
      `${title} is wired in ${files.map(({ label }) => label).join(' and ')}.`,
    );
  }

  function nextSteps(project: ProjectDraft, owner: Owner): string[] {
    const own = wiring.nextSteps?.(project.dir, owner) ?? [];
    if (owner === 'user') return own;
    const steps = ignoredScript(project, locator.file).map(({ line }) => line);
    if (!isTrusted(project))
      steps.push(
        `${title} runs a project's hooks only in a folder that you trust: say yes when it asks.`,
      );
    return [...steps, ...own];
  }

  return {
    host,
    findProject,
    settingsFile: settingsPlace,
    sharedPaths: [locator.file, '.claude/prebrief/'],
    markers,
    isWired: (project, settings) => hookFilesOf(project, settings).length > 0,
    nextSteps,
    isReachable,
    async wire(project, owner) {
      draftHooks(project, owner, wantedHooks(owner));
      draftFiles(project, scriptFiles(project, owner));
    },
    rewire: async () => {},
    unwire(project, owner) {
      if (hookFileOf(project, owner)) draftHooks(project, owner, []);
    },
    examine: async (project, { files, prepared }) => ({
      host: checkEntries(host, prepared),
      wiring: checkWiring(project, files),
      hooks: [],
    }),
  };
}
