// What `list`, the wizard and the menu show: the entries, their problems, and what could be added.
import { countOf } from '@prebrief/kit/text';
import {
  type Entry,
  type Fault,
  faultProblems,
  type KnownProblem,
  messageOf,
  oneLine,
  problemOf,
  SAFE,
} from '@prebrief/runtime';
import { type Listing, listingsOf, usualName } from '../providers/listings.js';
import { openProvider } from '../providers/open.js';
import { survey } from '../providers/suggestions.js';
import { eventsText, fieldsText, groupsOf, isPresetRule, originText } from '../settings/groups.js';
import type { Project } from '../settings/project.js';
import { table } from './output.js';

/** A provider as this project sees it, and as `--json` prints it. */
export interface Offer {
  name: string;
  package: string;
  description: string;
  installed: boolean;
  declared: boolean;
  /** Why it suits this project, unless it is declared. */
  suggested?: string;
}

export interface Inventory {
  entries: Entry[];
  faults: Map<Entry, Fault | undefined>;
  /** In the order of `OFFER_TITLES`. */
  offers: Offer[];
  problems: KnownProblem[];
}

const OFFER_TITLES = ['Suggested', 'Installed, not in use', 'Not installed'];

/** An offer's place in `OFFER_TITLES`. */
const rankOf = ({ suggested, installed }: Offer): number => (suggested ? 0 : installed ? 1 : 2);

export async function inventoryOf(project: Project): Promise<Inventory> {
  const store = project.onDisk();
  const { entries, problems } = store.read();
  const listings = listingsOf(project.installation);
  const [prepared, look] = await Promise.all([
    project.prepare(entries),
    survey(project.dir, process.env),
  ]);
  const offerOf = async (listing: Listing): Promise<Offer> => {
    const { name, summary } = listing;
    const declared = entries.some(({ provider }) => usualName(provider) === name);
    const reasons = declared ? [] : look(listing).found.map((each) => each.name);
    const description =
      summary ??
      (await openProvider(project, name).then(({ traits }) => traits.description, messageOf));
    return {
      name,
      package: listing.packageName,
      description: oneLine(String(description ?? ''), 120),
      installed: listing.isInstalled,
      declared,
      suggested: reasons.length > 0 ? oneLine(`found ${reasons.join(' and ')}`, 120) : undefined,
    };
  };
  const offers = await Promise.all(listings.map(offerOf));
  const all = [
    ...problems,
    ...listings.flatMap(({ problem }) => problem ?? []),
    ...faultProblems(prepared),
  ];
  if (entries.length > 0 && project.wired(store.files).length === 0) {
    const init = `${project.cli} init --yes`;
    all.push(problemOf('wiring-absent', { host: project.host.title, init }));
  }
  return {
    entries,
    faults: new Map(prepared.map(({ entry, fault }) => [entry, fault])),
    offers: offers.sort((a, b) => rankOf(a) - rankOf(b)),
    problems: [...new Map(all.map((each) => [each.line, each])).values()],
  };
}

/** The inventory as titled tables, of which none is empty. */
export function sectionsOf(
  { entries, faults, problems, offers }: Inventory,
  withOffers: boolean,
): [title: string, lines: string[]][] {
  const rules = entries.filter((entry) => isPresetRule(entry) && !faults.get(entry));
  const declared = groupsOf(entries.filter((entry) => !rules.includes(entry))).map((group) => [
    oneLine(group.provider, 80) || '(unknown guards)',
    group.enabled
      ? (group.entries.map((entry) => faults.get(entry)?.outcome).find(Boolean) ?? 'on')
      : 'off',
    group.scope,
    eventsText(group),
    `${fieldsText(group)} ${originText(group).replace(/.+/, '($&)')}`.trim(),
  ]);
  const [rule] = rules;
  if (rule) declared.push([SAFE, 'on', rule.scope, rule.event, countOf(rules.length, 'rule')]);
  const sections = new Map([
    ['In your settings', declared.length > 0 ? declared : [['No provider yet.']]],
    ['Problems', problems.map(({ line }) => [line])],
  ]);
  for (const [rank, title] of withOffers ? OFFER_TITLES.entries() : []) {
    const rows = offers
      .filter((offer) => !offer.declared && rankOf(offer) === rank)
      .map(({ name, description, suggested, installed }) => [
        name,
        suggested
          ? `${description.replace(/\.$/, '')} (${suggested}${installed ? '' : '; not installed'})`
          : description,
      ]);
    sections.set(title, rows);
  }
  return [...sections]
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => [title, table(rows)]);
}
