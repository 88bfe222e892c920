import type { CheckContext, Finding, Problem } from '@prebrief/core';
import type { Access, Site } from '@prebrief/kit/http';
import type { Mention, Passage } from '../mentions/mention.js';
import type { Options } from '../options.js';
import type { Ticket } from '../ticket.js';

export type Context = CheckContext<Options>;

/** An entry's context, with the session's connections and this event's deadline. */
export type Lookup = Context & Access;

/** A value of the option `source`. To add one, put it in `index.ts`, and its tracker in a folder. */
export interface Source {
  /** The tickets that a passage names in this source's way. It runs on every prompt. */
  find(passage: Passage, context: Context): Mention[];
  /** Imports the code that makes requests, which most prompts don't need. */
  load(): Promise<Tracker>;
}

/** Both functions throw a `HttpFailure` if the settings are wrong or the site fails. */
export interface Tracker {
  /** How to get a mentioned ticket, or nothing if it is not on a site that the user chose. */
  locate(mention: Mention, lookup: Lookup): Promise<TicketRequest | undefined>;
  /** What the user has yet to set up, for `prebrief doctor`. */
  check(lookup: Lookup): Promise<Finding[]>;
}

export interface TicketRequest {
  site: Site;
  /** The ticket's whole name on that site, such as `acme/app#12`. Answers are cached under it. */
  key: string;
  /** Adds a warning for each part that it has to do without. */
  fetch(warnings: Problem[]): Promise<Ticket>;
}
