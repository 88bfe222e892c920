import { jsonIn } from '../text/read.js';
import { HttpFailure } from './failure.js';
import type { RequestLimits } from './limits.js';
import { type Network, proxyFor } from './network.js';
import { waitOutOutage } from './outage.js';
import {
  failureOf,
  isQuotaSpent,
  late,
  missing,
  rateLimited,
  resumeAt,
  type SiteDescription,
  unexpected,
  unreachable,
} from './site-failures.js';
import { type Headers, type Reply, type Request, type Sink, Transport } from './transport.js';

/** A zod schema fits. */
interface Schema<T> {
  safeParse(data: unknown): { success: true; data: T } | { success: false };
}

/** One API with one credential. Whatever goes wrong is thrown as a `HttpFailure`. */
export interface Site {
  /** Gives a successful reply. */
  get(url: string, headers: Headers, limits: RequestLimits): Promise<Reply>;
  /** Sends a query as a POST. After an outage it is sent again, so it must change nothing. */
  query(url: string, headers: Headers, body: string, limits: RequestLimits): Promise<Reply>;
  /** Streams a text that the API redirects to. Only the first request has the `headers`. */
  download(url: string, headers: Headers, sink: Sink, limits: RequestLimits): Promise<void>;
  /** Checks that a JSON body, parsed or not, is what the API documents, and not a login page. */
  parse<T>(schema: Schema<T>, data: unknown): T;
  /** The failure that says that this item, such as `ENG-12`, is not there. Since 1.2. */
  missing(item: string, status?: number): HttpFailure;
}

const MOST_REDIRECTS = 5;
const MOST_CACHED_REPLIES = 200;
const SHORTEST_PROBE_MS = 2000;
/** Repeated attempts with a wrong token get accounts locked. */
const REFUSED_PAUSE_MS = 300_000;

/** Keeps the credential on the site's origin, and makes no request while it would be in vain. */
export class GuardedSite implements Site {
  readonly #description: SiteDescription;
  readonly #network: Network;
  readonly #transport: Transport;
  readonly #closed = new AbortController();
  /** The replies that have an ETag, by URL. */
  readonly #cache = new Map<string, Reply>();
  /** After a rate limit or a refused credential. */
  #pause: { until: number; failure: HttpFailure } | undefined;
  /** While the site is down, `retry` runs in the background, so that no event waits again. */
  #outage: { retry(): Promise<Reply>; failure: HttpFailure } | undefined;

  constructor(description: SiteDescription, network: Network) {
    this.#description = description;
    this.#network = network;
    this.#transport = new Transport(network);
  }

  async get(url: string, headers: Headers, limits: RequestLimits): Promise<Reply> {
    const cached = this.#cache.get(url);
    const condition = cached && { 'if-none-match': `${cached.headers.etag}` };
    const reply = await this.#ask(url, { headers: { ...headers, ...condition } }, limits);
    if (reply.status === 304 && cached) return cached;
    if (this.#cache.size >= MOST_CACHED_REPLIES) this.#cache.clear();
    if (reply.headers.etag) this.#cache.set(url, reply);
    else this.#cache.delete(url);
    return reply;
  }

  query(url: string, headers: Headers, body: string, limits: RequestLimits): Promise<Reply> {
    return this.#ask(url, { headers, body }, limits);
  }

  /** A file store that is slow or refuses says nothing about the API, so it starts no pause. */
  async download(url: string, headers: Headers, sink: Sink, limits: RequestLimits): Promise<void> {
    this.#throwIfPaused();
    const first = this.#onOrigin(new URL(url));
    let reply = await this.#send(first, { headers, sink }, limits);
    let target = redirectOf(reply, first);
    if (!target) return void this.#accept(reply);
    for (let hops = 0; target && hops < MOST_REDIRECTS; hops++) {
      if (!['https:', first.protocol].includes(target.protocol))
        throw unexpected(this.#description, 'redirects away from https');
      reply = await this.#send(target, { headers: {}, sink }, limits);
      target = redirectOf(reply, target);
    }
    if (reply.status !== 200)
      throw unexpected(this.#description, `has a download that ends in status ${reply.status}`);
  }

  parse<T>(schema: Schema<T>, data: unknown): T {
    const parsed = schema.safeParse(typeof data === 'string' ? jsonIn(data) : data);
    if (parsed.success) return parsed.data;
    const what = 'sent something other than its API data, such as a login page';
    throw unexpected(this.#description, what);
  }

  missing(item: string, status?: number): HttpFailure {
    return missing(this.#description, item, status);
  }

  close(): void {
    this.#closed.abort();
    this.#transport.close();
  }

  async #ask(url: string, request: Request, limits: RequestLimits): Promise<Reply> {
    const allowedMs = Math.max(SHORTEST_PROBE_MS, limits.deadline - Date.now());
    const retry = () => this.#follow(url, request, { deadline: Date.now() + allowedMs });
    this.#throwIfPaused();
    if (this.#outage) {
      // The latest request is retried, or one address that always hangs would shut out the others.
      this.#outage.retry = retry;
      throw this.#outage.failure;
    }
    try {
      return await this.#follow(url, request, limits);
    } catch (error) {
      if (isOutage(error) && !limits.signal?.aborted) void this.#beginOutage(error, retry);
      throw error;
    }
  }

  async #beginOutage(failure: HttpFailure, retry: () => Promise<Reply>): Promise<void> {
    if (this.#outage) return;
    const outage = { failure, retry };
    this.#outage = outage;
    await waitOutOutage(async () => {
      const result = await outage.retry().catch((error: unknown) => error);
      return !isOutage(result) || this.#closed.signal.aborted;
    });
    this.#outage = undefined;
  }

  #throwIfPaused(): void {
    if (this.#pause && Date.now() < this.#pause.until) throw this.#pause.failure;
  }

  /** Sends a request, and follows its redirects within the site's origin. */
  async #follow(url: string, request: Request, limits: RequestLimits): Promise<Reply> {
    let target = new URL(url);
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const reply = await this.#send(this.#onOrigin(target), request, limits);
      if (reply.status === 304) return reply;
      const next = redirectOf(reply, target);
      if (!next) return this.#accept(reply);
      target = next;
    }
    throw unexpected(this.#description, 'redirects in a loop');
  }

  #onOrigin(url: URL): URL {
    if (url.origin === new URL(this.#description.url).origin) return url;
    const origin = url.origin.slice(0, 100);
    const what = `redirects to ${origin}, where Prebrief doesn't follow with a token`;
    throw unexpected(this.#description, what);
  }

  async #send(url: URL, request: Request, { deadline, signal }: RequestLimits): Promise<Reply> {
    const timeout = AbortSignal.timeout(Math.max(0, Math.ceil(deadline - Date.now())));
    const stop = AbortSignal.any([timeout, this.#closed.signal, ...(signal ? [signal] : [])]);
    try {
      return await this.#transport.send(url, request, stop);
    } catch (error) {
      if (error instanceof HttpFailure) throw error;
      const { ignored } = this.#network;
      if (timeout.aborted || signal?.aborted) throw late(this.#description, ignored);
      // Only the code is passed on, because an error's message may repeat a header.
      const cause = `${Object(error).code ?? 'connection failed'}`;
      throw unreachable(this.#description, cause, ignored, proxyFor(url, this.#network));
    }
  }

  /** Throws unless the reply is a success, and begins the pause that it calls for. */
  #accept(received: Reply): Reply {
    const site = this.#description;
    const reply = { ...received, status: site.statusOf?.(received) ?? received.status };
    const failure = failureOf(site, reply);
    if (failure?.kind === 'credentials')
      this.#pause = { until: Date.now() + REFUSED_PAUSE_MS, failure };
    else if (failure?.kind === 'rate-limited' || isQuotaSpent(reply))
      this.#pause = { until: resumeAt(reply), failure: rateLimited(site) };
    if (failure) throw failure;
    return reply;
  }
}

function redirectOf({ status, headers: { location } }: Reply, from: URL): URL | undefined {
  const redirects = status >= 300 && status < 400 && location && URL.canParse(location, from.href);
  return redirects ? new URL(location, from) : undefined;
}

const isOutage = (error: unknown): error is HttpFailure =>
  error instanceof HttpFailure && (error.kind === 'timeout' || error.kind === 'unreachable');
