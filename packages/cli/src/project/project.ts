import { findProject, settingsPlace, settingsPlaces } from '@prebrief/claude-code';
import {
  cliCommand,
  type Entry,
  type Installation,
  mergeSettings,
  messageOf,
  type Prepared,
  ProviderPool,
  parseSettings,
  prepare,
  type Scope,
  type SettingsFile,
  type SettingsPlace,
} from '@prebrief/runtime';
import { cliDir, startWorker } from '../installation.js';
import { Draft } from './draft.js';

/** A project as commands see it: its settings with the edits made so far, and its providers. */
export class Project {
  readonly draft = new Draft();
  readonly installation: Installation;
  readonly providers: ProviderPool;
  /** How the user runs Prebrief here. */
  readonly cli: string;

  constructor(readonly dir = findProject(process.cwd(), process.env)) {
    this.installation = { projectDir: dir, cliDir };
    this.providers = new ProviderPool(this.installation, (isShared) => startWorker(dir, isShared));
    this.cli = cliCommand(this.installation);
  }

  place(scope: Scope): SettingsPlace {
    return settingsPlace(scope, this.dir, process.env);
  }

  /** Throws, with line and column, if one of them is not valid. */
  files(scopes?: readonly Scope[]): SettingsFile[] {
    const places = scopes?.map((scope) => this.place(scope)) ?? settingsPlaces(this.dir, process.env);
    return places.map((place) => {
      const text = this.draft.read(place) ?? '';
      try {
        return { scope: place.scope, file: place.label, value: parseSettings(text) };
      } catch (error) {
        throw new Error(
          `${place.label} is not valid JSON (${messageOf(error)}). Fix it and try again. Nothing was written.`,
        );
      }
    });
  }

  entries(scopes?: readonly Scope[]): Entry[] {
    return mergeSettings(this.files(scopes)).entries;
  }

  /** Changes a settings file's text in the draft. An edit that changes nothing makes no file. */
  edit(scope: Scope, change: (text: string) => string): void {
    const place = this.place(scope);
    this.files([scope]);
    const current = this.draft.read(place) ?? '';
    const before = /\S/.test(current) ? current : '{}\n';
    try {
      const after = change(before);
      if (after !== before) this.draft.write(place, after);
    } catch (error) {
      throw new Error(`${place.label}: ${messageOf(error)} Nothing was written.`);
    }
  }

  /** Loads the providers of the enabled entries and checks their options. */
  prepare(entries: readonly Entry[] = this.entries()): Promise<Prepared[]> {
    const enabled = entries.filter((entry) => entry.enabled !== false);
    return Promise.all(enabled.map((entry) => prepare(entry, () => this.providers.open(entry, false))));
  }
}

/** Runs `work`, and then ends the provider processes that it started. */
export async function withProject<T>(work: (project: Project) => Promise<T>, dir?: string): Promise<T> {
  const project = new Project(dir);
  try {
    return await work(project);
  } finally {
    await project.providers.close();
  }
}
