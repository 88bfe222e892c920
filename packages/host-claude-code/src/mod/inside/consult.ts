// An event's way: to the project's process, and with the reply back to the host.
import type { ModReply } from '../protocol.js';
import { followUp, link, post, relay } from './client.js';
import type { Fields, Host, Next } from './host.js';
import { show } from './news.js';
import { notePayload, requestOf } from './request.js';

const ANSWER_LOST =
  'Prebrief was restarted while its question was open, so the answer was lost. Try again.';

const LONGEST_QUESTION = 2000;

/**
 * Keeps only the end of a long question, which matters most. The host refuses a longer one, and
 * that would look as if the user had dismissed it.
 */
const withinLimit = (question: string): string =>
  question.length > LONGEST_QUESTION ? `…${question.slice(1 - LONGEST_QUESTION)}` : question;

/** Takes an event to the project's process, and follows the reply through dialogs and restarts. */
export async function consult(
  $: Host,
  kind: string,
  event: Fields,
  signal?: AbortSignal,
  extra?: Fields,
): Promise<ModReply> {
  // If an error ended this hook, the command hook would still step aside, and no guard would run.
  const request = await requestOf($, kind, event, extra).catch(() => undefined);
  if (!request) return { handOff: true };
  const { session } = request;
  const body = JSON.stringify(request);
  const isLinked = link.known.session === session && link.known.socket;
  // A very large request goes through `prebrief relay`, and so does a session's first.
  let reply = isLinked && body.length < 4e6 ? await post($, 'mod', body) : 'unreached';
  for (let interruptions = 0; ; ) {
    if (signal?.aborted) {
      if (link.known.socket)
        await followUp($, 'mod', { ...request, kind: 'undelivered', event: {} });
      return {};
    }
    if (typeof reply === 'string') {
      link.known = { session };
      reply = await relay($, request, reply === 'interrupted' ? ++interruptions : 0);
    }
    const { resume, ask, socket, hears, watch } = { ...link.known, ...reply };
    link.known = { session, socket, hears, watch };
    if (!resume) break;
    const answer =
      ask &&
      (await $.ui
        .ask(withinLimit(ask.question), { options: ask.options, header: 'Prebrief' })
        .catch(() => undefined));
    const resumed = await followUp($, 'resume', { session, resume, answer });
    if (ask && !resumed)
      return {
        drop: ANSWER_LOST,
        result: kind === 'PreToolUse' ? { deny: ANSWER_LOST } : undefined,
      };
    reply = resumed ?? 'interrupted';
  }
  show($, reply);
  return reply;
}

/** How many events under way are left to the command hook. */
let handingOff = 0;
/** The value that PREBRIEF_MOD was last given. */
let claimed: string | undefined;

/**
 * Runs the hooks that come after the mod, and adds the reply to their answer. Prebrief's own
 * command hook is among them, and steps aside while PREBRIEF_MOD holds the session's id.
 */
export async function passOn(
  $: Host,
  event: Fields,
  next: Next,
  { handOff, result }: ModReply,
): Promise<Fields> {
  notePayload(event);
  if (handOff) handingOff++;
  try {
    const claim = handingOff > 0 ? undefined : link.known.session;
    if (claim !== claimed || handOff) await $.env.set('PREBRIEF_MOD', claim);
    claimed = claim;
    const beneath = await next(event);
    if (!result) return beneath;
    const { allow, ask, deny, ...both } = { ...beneath, ...result };
    const context = [beneath.additionalContext ?? [], result.additionalContext ?? []].flat();
    if (context.length > 0) both.additionalContext = context;
    // The host takes one ruling, so the strictest is kept.
    if (deny !== undefined) return { ...both, deny };
    if (ask !== undefined) return { ...both, ask };
    return allow ? { ...both, allow } : both;
  } finally {
    if (handOff) handingOff--;
  }
}
