import { HttpFailure } from './failure.js';
import type { Network } from './network.js';
import type { Reply } from './transport.js';

export interface SiteDescription {
  /** Such as `Jira at acme.atlassian.net`. */
  name: string;
  url: string;
  /** What the user should do about each kind of failure. */
  advice: {
    /** The credentials were refused. */
    credentials: string;
    /** The address seems to be wrong. */
    address: string;
    /** An item was not found. Default: `Check its name.` Since 1.2. */
    missing?: string;
  };
  /** Whether a reply other than 401 refuses the credentials. */
  refuses?(reply: Reply): boolean;
  /**
   * For an API that reports errors in the body, as GraphQL does: the status that a reply stands
   * for, such as 404 or 429. Default: the reply's own. Since 1.2.
   */
  statusOf?(reply: Reply): number;
}

/** Why a reply is of no use, or nothing if it is a success. */
export function failureOf(site: SiteDescription, reply: Reply): HttpFailure | undefined {
  const { status, headers } = reply;
  if (isRateLimited(reply)) return rateLimited(site);
  if (status === 401 || site.refuses?.(reply)) {
    const message = `${site.name} refused the sign-in.`;
    const fix = site.advice.credentials;
    return new HttpFailure('credentials', { code: 'site-refused', message, fix }, status);
  }
  if (status < 300) return undefined;
  if ([407, 502, 503, 504].includes(status)) return unreachable(site, `status ${status}`);
  if (status >= 500) {
    const message = `${site.name} failed with status ${status}.`;
    const fix = 'Try again later.';
    return new HttpFailure('unexpected', { code: 'site-failed', message, fix }, status);
  }
  // A wrong address gives these statuses too, but with a page for a browser.
  if ([403, 404, 410, 422].includes(status) && headers['content-type']?.includes('json'))
    return missing(site, 'An item', status);
  return unexpected(site, `answered with status ${status} instead of its API data`);
}

export const rateLimited = ({ name }: SiteDescription): HttpFailure =>
  new HttpFailure('rate-limited', {
    code: 'site-rate-limited',
    message: `${name} is rate-limiting requests.`,
    fix: 'Prebrief waits as long as it asks, and goes on without it.',
  });

export function missing(site: SiteDescription, item: string, status?: number): HttpFailure {
  const message =
    status === 410
      ? `${item} was deleted or turned off in ${site.name}.`
      : `${item} was not found in ${site.name}, or you may not see it.`;
  const fix = site.advice.missing ?? 'Check its name.';
  return new HttpFailure('not-found', { code: 'site-item-missing', message, fix }, status);
}

export const unexpected = (site: SiteDescription, what: string): HttpFailure =>
  new HttpFailure('unexpected', {
    code: 'site-unexpected',
    message: `${site.name} ${what}.`,
    fix: site.advice.address,
  });

/** A setting of the project's that was ignored may be why nothing gets through. */
const withIgnored = (fix: string, ignored: Network['ignored']): string =>
  ignored ? `${fix} ${ignored.message} ${ignored.fix}` : fix;

export const late = ({ name }: SiteDescription, ignored: Network['ignored']): HttpFailure =>
  new HttpFailure('timeout', {
    code: 'site-late',
    message: `${name} did not answer in time.`,
    fix: withIgnored(
      'Prebrief goes on without it and retries in the background. If it is just slow, raise "timeoutMs".',
      ignored,
    ),
  });

export function unreachable(
  { name }: SiteDescription,
  cause: string,
  ignored?: Network['ignored'],
  proxy?: URL,
): HttpFailure {
  const fix = /CERT|SIGNATURE/.test(cause)
    ? "If your company signs its own certificates, name its authority's file in NODE_EXTRA_CA_CERTS."
    : 'Check the address, your network and your VPN.';
  return new HttpFailure('unreachable', {
    code: 'site-unreachable',
    message: `${name} can't be reached${proxy ? ` through the proxy ${proxy.host}` : ''} (${cause}).`,
    fix: withIgnored(fix, ignored),
  });
}

/** What GitHub asks for when a reply names no time. */
const DEFAULT_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 24 * 3_600_000;

/** The reply may still be a good one, if its request was the last that the quota allowed. */
export const isQuotaSpent = ({ headers }: Reply): boolean =>
  headers['x-ratelimit-remaining'] === '0';

function isRateLimited(reply: Reply): boolean {
  const { status, headers, body } = reply;
  // Jira Data Center puts `retry-after` on every reply, with 0 while there is quota left.
  const asksToWait = (headers['retry-after'] ?? '0') !== '0';
  if (status === 403) return asksToWait || isQuotaSpent(reply) || /rate limit/i.test(body);
  return status === 429 || (status >= 500 && asksToWait);
}

/** When the next request may be made, in milliseconds since the epoch. */
export function resumeAt(reply: Reply): number {
  const now = Date.now();
  const { 'retry-after': delay, 'x-ratelimit-reset': reset = '' } = reply.headers;
  // `retry-after` counts seconds from now, and the reset from the epoch. Either may be a date.
  const text = delay || (isQuotaSpent(reply) ? reset : '');
  const named = /^\d+$/.test(text) ? (delay ? now : 0) + Number(text) * 1000 : Date.parse(text);
  return named >= now ? Math.min(named, now + LONGEST_WAIT_MS) : now + DEFAULT_WAIT_MS;
}
