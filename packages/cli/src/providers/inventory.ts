import type { KnownProblem } from '@prebrief/runtime';
import {
  type Entry,
  type Fault,
  faultProblem,
  installedProviders,
  messageOf,
  oneLine,
  plain,
  problemJson,
  problemOf,
  redactor,
} from '@prebrief/runtime';
import type { Project } from '../settings/project.js';
import { openProvider } from './install.js';
import { CATALOGUE, listingOf } from './listings.js';
import { packageOf, usualName } from './names.js';
import { signsOf } from './suggestions.js';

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
  /** Redacted. */
  problems: KnownProblem[];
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
  const store = project.onDisk();
  const { entries, problems } = store.read();
  const [prepared, offers] = await Promise.all([project.prepare(entries), offersOf(project, entries)]);
  const faults = new Map(prepared.flatMap(({ entry, fault }) => (fault ? [[entry, fault] as const] : [])));
  const all = [...problems, ...[...faults].map(([entry, fault]) => faultProblem(entry.provider, fault))];
  if (entries.length > 0 && !project.wiring.isWired(project, store.files)) {
    all.push(problemOf('wiring-absent', { host: project.host.title, init: `${project.cli} init --yes` }));
  }
  const redact = redactor(process.env);
  const clean = (text: string): string => plain(redact(text));
  const distinct = [...new Map(all.map((each) => [each.line, each])).values()];
  const told = distinct.map((each) => ({ ...problemJson(each, clean), line: clean(each.line) }));
  return { entries, faults, offers, problems: told };
}
