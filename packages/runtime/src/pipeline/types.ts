import type {
  AnyEvent,
  Attachment,
  Choice,
  ContextBlock,
  Decision,
  HookEventName,
  HostInstructions,
  JsonObject,
  Permit,
  ProviderResult,
  StampedBlock,
  UserInteraction,
  Verdict,
} from '@prebrief/core';
import type { FaultOutcome } from '../problems/fault.js';
import type { KnownProblem } from '../problems/problem.js';
import type { Entry } from '../settings/schema.js';
import type { Environment } from '../settings/store.js';

export type Image = Extract<Attachment, { type: 'image' }>;

/** The text that stands in an image's place, and blocks for any output that the image displaced. */
export interface PlacedImage {
  text: string;
  blocks?: ContextBlock[];
}

/**
 * `deferred`: the transport can't ask now. It holds the prompt, or leaves the tool call to the
 * host's own question.
 */
export type Answer = Choice | 'dismissed' | 'deferred';

/** An event, and what its transport can do. */
export interface Trigger {
  event: AnyEvent;
  cwd: string;
  env: Environment;
  /**
   * Variables that the settings set and the host may not have taken up yet. Their secrets are
   * redacted too.
   */
  declaredEnv?: Environment;
  /**
   * For `PostToolUse`: only the providers that ask for a batch, or only the others. Default: both.
   */
  batch?: boolean;
  /**
   * The hook context that the agent's conversation holds now, oldest first. A host gives it when
   * that may not be what was sent: in a new process, or after the conversation went back. Default:
   * all that was sent is still there.
   */
  held?: readonly string[];
  /**
   * It is the host's own event, and not the one that Prebrief makes under that name. Default:
   * `false`.
   */
  native?: boolean;
  /** The event as a plain call of the shell, for a command that the host runs in another way. */
  disguised?: AnyEvent;
  /**
   * One event for each file of a patch, which entries hear unless they take batches. Default:
   * `event`.
   */
  calls?: readonly AnyEvent[];
  /** Other names under which a matcher finds a tool. */
  aliases?: Readonly<Record<string, string>>;
  /** What the host loads by itself. */
  hostInstructions?: readonly HostInstructions[];
  /** The most characters that the transport carries. Default: no limit. */
  capacity?: number;
  /** How many texts of that size it carries side by side. Default: 1. */
  outputs?: number;
  /** How `capacity` is counted. Default: in characters. */
  sizeOf?(text: string): number;
  /** Aborts when nobody waits for the answer any more. */
  signal?: AbortSignal;
  /** `asker` is the same whenever the same entry asks. Default: deferred. */
  ask?(question: UserInteraction, asker: string): Promise<Answer>;
  /**
   * The transport can't rewrite the prompt, so text chosen to go before it is sent as a block.
   * Default: `false`.
   */
  prependAsBlock?: boolean;
  /** Answers the `permit` of the entry `asker`. Default: everything is permitted. */
  permit?(command: string, cwd: string, asker: Entry): Promise<Permit>;
  /** Hears what each entry returned, unredacted, and also when the event is given up. */
  onResults?(results: ProviderResult[]): void;
  /** Delivers an image. Default: images are left out. */
  placeImage?(image: Image, hostOutput: JsonObject): PlacedImage;
}

export type Outcome = 'ok' | 'empty' | 'paused' | FaultOutcome;

export interface LiftedResult extends ProviderResult {
  /** Its `hostOutput` tells the host to stop the agent altogether. Default: `false`. */
  halts?: boolean;
}

/** What a host knows about the fields of a result's `hostOutput`. The runtime knows none of them. */
export interface OutputFormat {
  /**
   * Moves what has a name in a result, such as a decision, out of its `hostOutput`, so that the
   * same rules hold for it.
   */
  lift(result: ProviderResult, provider: string): LiftedResult;
  /** Joins the outputs of two entries, which are given in settings order. */
  merge(earlier: JsonObject, later: JsonObject): JsonObject;
  /** Whether a program acts on this field, so that masking a secret in it would break it. */
  isActedOn(field: string): boolean;
}

/** For a session without a host. */
export const NO_FORMAT: OutputFormat = {
  lift: (result) => result,
  merge: (earlier, later) => ({ ...earlier, ...later }),
  isActedOn: () => false,
};

/** One entry's run for one event. */
export interface Run {
  entry: Entry;
  /** The event as the entry saw it. */
  event: AnyEvent;
  outcome: Outcome;
  /** It gave no result at all. A result that reports a failure doesn't count. */
  faulted?: boolean;
  /** A disruption kept it from running, through no fault of its own. */
  lost?: boolean;
  /**
   * It is a guard that gave no verdict on an event that it could concern, so the user has to give
   * one.
   */
  unjudged?: boolean;
  /** It is news that the entry pushed after that event. */
  pushed?: boolean;
  ms: number;
  result: LiftedResult;
  problems: KnownProblem[];
}

export interface Block extends StampedBlock {
  /** The provider that the ledger files it under. */
  owner: string;
  /** The entry that gave it. Default: Prebrief did. */
  entryKey?: string;
  /** How the ledger finds it in the conversation. */
  ref?: string;
  /** Sent even if the agent holds it. */
  repeat?: boolean;
  /** An adopted hook's text, which the model gets as it would from the plain hook. */
  verbatim?: boolean;
  /** Feedback of an earlier process, read back from the conversation. */
  inherited?: boolean;
  /** Called once it has reached its audience, with the element that the model got. */
  delivered?(element?: string): void;
}

/** Fills in a block's defaults, and says whose it is. Without an entry, it is Prebrief's own. */
export function stamped(block: ContextBlock & Partial<Block>, entry?: Entry): Block {
  const owner = entry?.provider ?? 'prebrief';
  const defaults = { source: owner, priority: 'normal', display: 'model' } as const;
  return { ...defaults, ...block, owner, entryKey: entry?.key };
}

export const isForModel = ({ display }: Block): boolean => display !== 'user';

export interface RunReport {
  provider: string;
  /** The entry's name. */
  name: string;
  location: string;
  outcome: Outcome;
  /** What it asked for, if it would not let the event pass. */
  decision?: 'deny' | 'ask';
  /** It is news from between events. Default: `false`. */
  pushed?: boolean;
  ms: number;
  /** Characters of content that it returned. */
  size: number;
  problems: Pick<KnownProblem, 'code' | 'message' | 'fix'>[];
  /** Its notes, and why it failed. */
  notes: string[];
}

/** A block that was not delivered whole. */
export interface Omission {
  label: string;
  source: string;
  why: 'unchanged' | 'shortened' | 'over budget';
  reference?: string;
}

export interface Decided {
  decision: Decision;
  reason?: string;
}

/** All that one event comes to. */
export interface Briefing extends Decided {
  model: string;
  /** `model`, in the pieces that a transport may carry side by side. */
  parts: string[];
  user: string;
  blocks: StampedBlock[];
  /** The events on which the entries that denied are declared. Default: none. */
  deniedOn?: HookEventName[];
  /** Text that a choice puts before the prompt. */
  prepend?: string;
  /** A question that the transport deferred; the prompt must be held. */
  deferred?: { question: UserInteraction; asker: string };
  updatedInput?: JsonObject;
  hostOutput: JsonObject;
  /** Those that the user hears of for the first time. */
  problems: KnownProblem[];
  /** What the runs say that they checked, redacted. */
  verdicts: Verdict[];
  runs: RunReport[];
  omissions: Omission[];
}

/** Sends an event through the pipeline, with changes to how its transport carries it. */
export type Brief = (event: AnyEvent, extra?: Partial<Trigger>) => Promise<Briefing>;
