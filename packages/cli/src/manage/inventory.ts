import { settingsPlaces, wiredHooks } from '@prebrief/claude-code';
import {
  type Entry,
  type Fault,
  faultProblem,
  installedProviders,
  messageOf,
  oneLine,
  plain,
  redactor,
  SettingsStore,
} from '@prebrief/runtime';
import { CATALOGUE, listingOf } from '../catalogue.js';
import { table } from '../commands/terminal.js';
import type { Project } from '../project/project.js';
import { eventsText, fieldsText, type Group, groupsOf } from './groups.js';
import { openProvider } from './install.js';
import { packageOf, usualName } from './names.js';
import { signsOf } from './signs.js';

/** A provider that is installed, or that Prebrief can install. */
export interface Offer {
  name: string;
  package?: string;
  description: string;
  installed: boolean;
  declared: boolean;
  /** Why it suits this project, unless it is declared. */
  suggested?: string;
}

export interface Inventory {
  entries: Entry[];
  faults: Map<Entry, Fault>;
  /** The suggested ones first, then the installed ones. */
  offers: Offer[];
  problems: string[];
}

export function settingsOnDisk({ dir }: Project): SettingsStore {
  const store = new SettingsStore(settingsPlaces(dir, process.env));
  store.read();
  return store;
}

async function offersOf(project: Project, entries: readonly Entry[]): Promise<Offer[]> {
  const installed = new Map(
    installedProviders(project.installation).map(({ packageName }) => [usualName(packageName), packageName]),
  );
  const signs = await signsOf(project.dir, process.env);
  const offer = async (name: string): Promise<Offer> => {
    const listing = listingOf(name);
    const declared = entries.some(({ provider }) => usualName(provider) === name);
    const sign = listing?.suits?.map((each) => signs[each]).find(Boolean);
    const description =
      listing?.description ??
      (await openProvider(project, name, 'project').then(({ traits }) => traits.description, messageOf));
    return {
      name,
      package: installed.get(name) ?? packageOf(name),
      description: oneLine(String(description ?? ''), 120),
      installed: installed.has(name),
      declared,
      suggested: sign && !declared ? `found ${sign}` : undefined,
    };
  };
  const offers = await Promise.all(
    [...new Set([...CATALOGUE.map(({ name }) => name), ...installed.keys()])].map(offer),
  );
  const rank = ({ suggested, installed }: Offer): number => (suggested ? 0 : installed ? 1 : 2);
  return offers.sort((a, b) => rank(a) - rank(b));
}

export async function inventoryOf(project: Project): Promise<Inventory> {
  const store = settingsOnDisk(project);
  const { entries, problems } = store.read();
  const [prepared, offers] = await Promise.all([project.prepare(entries), offersOf(project, entries)]);
  const faults = new Map(prepared.flatMap(({ entry, fault }) => (fault ? [[entry, fault] as const] : [])));
  const all = [...problems, ...[...faults].map(([entry, fault]) => faultProblem(entry.provider, fault))];
  if (entries.length > 0 && !store.files.some(({ value }) => wiredHooks(value).length > 0)) {
    all.push({
      message: `Prebrief is not wired into Claude Code here, so nothing runs. Run: ${project.cli} init --yes`,
    });
  }
  const redact = redactor(process.env);
  return { entries, faults, offers, problems: [...new Set(all.map(({ message }) => plain(redact(message))))] };
}

export type Section = [title: string, body: string];

const section = (title: string, rows: string[][]): Section[] => (rows.length > 0 ? [[title, table(rows)]] : []);

/** What is declared, and what is wrong with it. */
export function declaredSections({ entries, faults, problems }: Inventory): Section[] {
  const state = (group: Group): string =>
    group.enabled ? (group.entries.map((entry) => faults.get(entry)?.outcome).find(Boolean) ?? 'on') : 'off';
  const rows = groupsOf(entries).map((group) => [
    oneLine(group.provider, 80),
    state(group),
    group.scope,
    eventsText(group),
    fieldsText(group),
  ]);
  return [
    ['In your settings', rows.length > 0 ? table(rows) : 'No provider yet.'],
    ...section(
      'Problems',
      problems.map((problem) => [problem]),
    ),
  ];
}

/** What could be added. */
export function offerSections({ offers }: Inventory): Section[] {
  const rows = (which: (offer: Offer) => unknown): string[][] =>
    offers
      .filter((offer) => !offer.declared && which(offer))
      .map(({ name, description, suggested, installed }) => [
        name,
        suggested
          ? `${description.replace(/\.$/, '')} (${suggested}${installed ? '' : '; not installed'})`
          : description,
      ]);
  return [
    ...section(
      'Suggested',
      rows(({ suggested }) => suggested),
    ),
    ...section(
      'Installed, not in use',
      rows(({ suggested, installed }) => !suggested && installed),
    ),
    ...section(
      'Not installed',
      rows(({ suggested, installed }) => !suggested && !installed),
    ),
  ];
}
