import type { ProviderResult } from '@prebrief/core';
import { within } from '../deadline.js';
import type { ProvideCall, Services } from '../isolation/contract.js';
import type { Pause, Pauses } from '../memory/pauses.js';
import { asFault, Crash, type Fault, faultOf, faultProblem } from '../problems/fault.js';
import { reported } from '../problems/problem.js';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../settings/schema.js';
import { canDeny } from './guards.js';
import { liftHostOutput } from './host-output.js';
import { parseNews, parseResult } from './result.js';
import type { Selected } from './select.js';
import type { Run } from './types.js';

export interface RunSetting {
  shared: Pick<ProvideCall, 'cwd' | 'projectDir' | 'env' | 'userEnv' | 'budget'>;
  services: Services;
  pauses: Pauses;
  signal?: AbortSignal;
}

const PAUSED: Record<Pause, string> = {
  'by user': 'The user paused it for this session.',
  'after faults': 'It was late or crashed twice in a row, and is tried again in a while.',
};

/** Runs one entry under its deadline. Never rejects. */
export async function runEntry(selected: Selected, { shared, services, pauses, signal }: RunSetting): Promise<Run> {
  const { entry, provider, event } = selected;
  const guards = canDeny(entry, provider?.traits);
  if (guards || entry.adopted) pauses.exempt(entry);
  const pause = pauses.pauseOf(entry, provider);
  if (pause) return { entry, event, outcome: 'paused', ms: 0, result: { notes: [PAUSED[pause]] }, problems: [] };

  const started = performance.now();
  const finish = (result: ProviderResult, fault?: Fault): Run => {
    const problems = [
      ...(fault ? [faultProblem(entry.provider, fault)] : []),
      ...(result.problems ?? []).map(reported),
    ];
    const outcome = fault?.outcome ?? problems.find((each) => each.outcome)?.outcome ?? saidAnything(result);
    if (result.decision === 'deny' || result.decision === 'ask') pauses.exempt(entry);
    if (!signal?.aborted) pauses.record(entry, provider, outcome === 'late' || fault instanceof Crash);
    const [faulted, lost] = [fault !== undefined, fault?.problem.code === 'guard-lost'];
    return { entry, event, outcome, faulted, lost, ms: performance.now() - started, result, problems };
  };
  if (selected.fault) return finish({}, selected.fault);

  const { traits, provide } = selected.provider;
  const timeoutMs = Math.min(entry.timeoutMs ?? traits.timeoutMs ?? DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const { options, scope, event: declaredOn } = entry;
  const call = { ...shared, event, options, scope, declaredOn, deadline: Date.now() + timeoutMs };
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  signal?.addEventListener('abort', abort);
  try {
    const json = await within(
      timeoutMs,
      provide(call, services, controller.signal, guards ? entry.key : undefined),
      () => {
        abort();
        const { location, file } = entry;
        throw faultOf('provider-late', { ms: timeoutMs, location, file }, { detail: { timeoutMs } });
      },
    );
    const { result, fault } = parseResult(json);
    return finish(liftHostOutput(result, entry.provider), fault);
  } catch (error) {
    return finish({}, asFault(error));
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

/** A push counts as a run of its own, on the event whose run it came from. */
export function pushedRun({ entry, event }: Selected, json: string): Run {
  const { result, fault } = parseNews(json);
  const problems = fault ? [faultProblem(entry.provider, fault)] : (result.problems ?? []).map(reported);
  return { entry, event, outcome: fault?.outcome ?? saidAnything(result), pushed: true, ms: 0, result, problems };
}

function saidAnything({
  notes: _notes,
  problems: _problems,
  status: _status,
  ...rest
}: ProviderResult): 'ok' | 'empty' {
  const isSilent = (value: unknown): boolean => value === 'continue' || (Array.isArray(value) && value.length === 0);
  return Object.values(rest).every(isSilent) ? 'empty' : 'ok';
}

export const succeeded = ({ outcome }: Run): boolean => outcome === 'ok' || outcome === 'empty';
