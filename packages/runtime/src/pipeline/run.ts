// Runs one entry for one event, under its deadline.
import type { JsonObject, ProviderResult } from '@prebrief/core';
import { within } from '../deadline.js';
import type { ProvideCall, Services } from '../isolation/contract.js';
import type { Pause, Pauses } from '../memory/pauses.js';
import { asFault, Crash, type Fault, faultOf, faultProblem } from '../problems/fault.js';
import { reported } from '../problems/problem.js';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../settings/schema.js';
import { asksOnFailure, canDeny } from './guards.js';
import { parseResult } from './result.js';
import type { Selected } from './select.js';
import type { OutputFormat, Run } from './types.js';

export interface RunSetting {
  shared: Pick<
    ProvideCall,
    'cwd' | 'projectDir' | 'env' | 'userEnv' | 'budget' | 'hostInstructions'
  >;
  services: Services;
  pauses: Pauses;
  /** The host's. Default: a result's `hostOutput` is passed on as it is. */
  outputFormat?: OutputFormat;
  signal?: AbortSignal;
  /** Fills in the placeholders in an entry's options. Default: they stay as written. */
  expand?(options: JsonObject): JsonObject;
}

const WHY_PAUSED: Record<Pause, string> = {
  'by user': 'The user paused it for this session.',
  'after faults': 'It was late or crashed twice in a row, and is tried again in a while.',
};

/** How long a guard that has failed may take to say whether the event concerns it. */
const CONCERNS_MS = 2000;

export const succeeded = ({ outcome }: Run): boolean => outcome === 'ok' || outcome === 'empty';

/** Never rejects. */
export async function runEntry(selected: Selected, setting: RunSetting): Promise<Run> {
  const { entry, provider } = selected;
  const { pauses } = setting;
  const isGuard = canDeny(entry, provider?.traits);
  if (isGuard || entry.adopted) pauses.exempt(entry);
  const pause = pauses.pauseOf(entry, provider);
  if (pause) return { ...runOf(selected, { notes: [WHY_PAUSED[pause]] }), outcome: 'paused' };

  const started = performance.now();
  const { result, fault } = await provide(selected, setting, isGuard);
  const run = { ...runOf(selected, result, fault), ms: performance.now() - started };
  if (result.decision === 'deny' || result.decision === 'ask') pauses.exempt(entry);
  if (!setting.signal?.aborted)
    pauses.record(entry, provider, run.outcome === 'late' || fault instanceof Crash);
  // After a disruption the event may be incomplete, so the guard can't rule anything out by it.
  if (!succeeded(run) && asksOnFailure(entry, provider?.traits))
    run.unjudged = run.lost || (await couldConcern(selected, setting));
  return run;
}

/** A push counts as a run of its own, on the event whose run it came from. */
export function pushedRun(selected: Selected, json: string): Run {
  const { result, fault } = parseResult(json, 'news');
  return { ...runOf(selected, result, fault), pushed: true };
}

async function provide(
  selected: Selected,
  setting: RunSetting,
  isGuard: boolean,
): Promise<{ result: ProviderResult; fault?: Fault }> {
  if (selected.fault) return { result: {}, fault: selected.fault };
  const { entry, provider } = selected;
  const wanted = entry.timeoutMs ?? provider.traits.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const timeoutMs = Math.min(wanted, MAX_TIMEOUT_MS);
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const giveUp = (): never => {
    abort();
    const { location, file } = entry;
    throw faultOf('provider-late', { ms: timeoutMs, location, file }, { detail: { timeoutMs } });
  };
  setting.signal?.addEventListener('abort', abort);
  try {
    const call = callOf(selected, setting, timeoutMs);
    const answer = provider.provide(call, setting.services, controller.signal, isGuard);
    const { result, fault } = parseResult(await within(timeoutMs, answer, giveUp), 'result');
    return { result: setting.outputFormat?.lift(result, entry.provider) ?? result, fault };
  } catch (error) {
    return { result: {}, fault: asFault(error) };
  } finally {
    setting.signal?.removeEventListener('abort', abort);
  }
}

/** Asks a guard that gave no verdict. Only its own "no" lets the event pass. */
async function couldConcern(selected: Selected, setting: RunSetting): Promise<boolean> {
  const { provider } = selected;
  if (!provider) return true;
  const call = { ...callOf(selected, setting, CONCERNS_MS), onlyConcerns: true };
  const answer = provider
    .provide(call, setting.services, AbortSignal.timeout(CONCERNS_MS), true)
    .catch(() => 'true');
  return (await within(CONCERNS_MS, answer, () => 'true')) !== 'false';
}

function callOf({ entry, event }: Selected, setting: RunSetting, timeoutMs: number): ProvideCall {
  return {
    ...setting.shared,
    event,
    options: setting.expand?.(entry.options) ?? entry.options,
    scope: entry.scope,
    declaredOn: entry.event,
    deadline: Date.now() + timeoutMs,
  };
}

function runOf({ entry, event }: Selected, result: ProviderResult, fault?: Fault): Run {
  const problems = (result.problems ?? []).map(reported);
  if (fault) problems.unshift(faultProblem(entry.provider, fault));
  const failure = fault?.outcome ?? problems.find(({ outcome }) => outcome)?.outcome;
  return {
    entry,
    event,
    outcome: failure ?? (saysNothing(result) ? 'empty' : 'ok'),
    faulted: fault !== undefined,
    lost: fault?.problem.code === 'guard-lost',
    ms: 0,
    result,
    problems,
  };
}

const saysNothing = ({ notes, problems, status, ...said }: ProviderResult): boolean =>
  Object.values(said).every(
    (value) => value === 'continue' || (Array.isArray(value) && value.length === 0),
  );
