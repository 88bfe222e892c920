import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '@prebrief/core';
import {
  hostOurProviders,
  keepHeapLean,
  linkedFolder,
  manifestOf,
  messageOf,
  problemOf,
  type Transport,
  type TransportName,
  within,
} from '@prebrief/runtime';
import { type Header, STATUS_ENDED, STATUS_OTHER_VERSION } from '../hook/send.js';
import { cliDir, dist } from '../installation.js';
import { type Opening, openConversation } from './conversation.js';
import { EventLog } from './event-log.js';
import { Exchanges } from './exchanges.js';
import { type Caller, createJsonServer } from './http.js';
import { Lifetime } from './lifetime.js';

/** What `status` answers. */
export interface SessionStatus {
  pid: number;
  version: string;
  sessionId: string;
  projectDir: string;
  /** Absent in a session of 1.0.0. */
  host?: string;
  hostVersion?: string;
  /** The transport and time of the latest event. */
  door?: TransportName;
  lastEventAt?: string;
}

/** How long events under way may go on in a process that is being replaced. */
const DRAIN_MS = 10_000;

/** A bundle of its own: it is as large as all the rest, and most sessions never open it. */
const loadMenu = (): Promise<typeof import('../menu.entry.js')> =>
  import(pathToFileURL(join(dist, 'menu.entry.js')).href);

/** The main function of the session process. */
export function serve({ socket, ...setup }: Opening & { socket: string }): void {
  hostOurProviders();
  const log = new EventLog();
  const conversation = openConversation({ ...setup, observe: (...parts) => log.add(...parts) });
  const { host } = conversation.setup;
  const transports = host.transports(conversation);
  const exchanges = new Exchanges();
  const underWay = new Set<Promise<void>>();
  const packageDir = linkedFolder({ projectDir: setup.projectDir, cliDir });
  const installedVersion = (): string | undefined => manifestOf(packageDir)?.version?.toString();
  const version = installedVersion() ?? '';
  let lifetime: Lifetime;
  const drain = (): void => void lifetime.end(within(DRAIN_MS, Promise.all(underWay), () => {}));

  function event(transport: Transport, header: Header, body: JsonObject, caller: Caller): void {
    const ends = transport.endsSession(body);
    if (lifetime.awaitsRepeats && !ends) {
      drain();
      caller.reply({}, STATUS_ENDED);
      return;
    }
    lifetime.touch(host.processOf(header.env).pid);
    const work = exchanges.begin(caller, async ({ signal, show }) => {
      const manage = async (attended: boolean): Promise<string> =>
        (await loadMenu()).providersMenu({ conversation, log, show: attended ? show : undefined });
      // The host waits only briefly for the end of a session; its providers may still finish.
      const request = { env: header.env, signal: ends ? undefined : signal, ui: { show, manage } };
      const handle = (disruption = header.disruption): Promise<object> =>
        transport.handle(body, { ...request, disruption });
      return handle()
        .catch((error) => {
          if (signal.aborted) return {};
          conversation.session.report(problemOf('internal-error', { cause: messageOf(error) }));
          return handle('broken');
        })
        .catch(() => ({}));
    });
    if (ends) lifetime.endAfter(work, transport.repeatsEnd);
    underWay.add(work);
    void work.finally(() => underWay.delete(work));
  }

  /** It is no event: it keeps the process neither alive nor busy. */
  function poll(transport: Transport, body: JsonObject, caller: Caller): void {
    const controller = new AbortController();
    caller.onGone(() => controller.abort());
    transport
      .handle({ ...body, kind: 'news' }, { env: process.env, signal: controller.signal })
      .then(caller.reply, () => caller.reply({}, 500));
  }

  function route(path: string, text: string, caller: Caller): void {
    const hasHeader = path === '/hook' || path === '/relay';
    const split = hasHeader ? text.indexOf('\n') : -1;
    const body: JsonObject = JSON.parse(text.slice(split + 1) || '{}');
    const transport = path === '/hook' ? transports.command : transports.mod;
    if (transport && (hasHeader || path === '/mod')) {
      const installed = installedVersion();
      const disruption = installed ? undefined : 'uninstalled';
      const header: Header = hasHeader ? JSON.parse(text.slice(0, split)) : { env: process.env, version, disruption };
      // After an upgrade the mod's request is refused, and its relay meets the new version's client.
      const isOutdated = hasHeader ? header.version !== version || !installed : (installed ?? version) !== version;
      if (isOutdated && hasHeader) drain();
      if (isOutdated || lifetime.ending) caller.reply({}, STATUS_OTHER_VERSION);
      else event(transport, header, body, caller);
    } else if (path === '/news' && transports.mod) poll(transports.mod, body, caller);
    else if (path === '/resume') {
      if (!exchanges.resume(String(body.resume), caller, body.answer?.toString())) caller.reply({}, 404);
    } else if (path === '/log') caller.reply({ records: log.after(Number(body.after ?? 0)) });
    else if (path === '/status') {
      const latest = log.after(0).at(-1);
      const { sessionId, projectDir } = setup;
      const about = {
        pid: process.pid,
        version,
        sessionId,
        projectDir,
        host: host.name,
        hostVersion: host.processOf(process.env).version,
      };
      caller.reply({ ...about, door: latest?.door, lastEventAt: latest?.time } satisfies SessionStatus);
    } else caller.reply({}, 404);
  }

  // Providers load while this process starts to listen and the client connects.
  void conversation.session.prepare();
  setImmediate(() => createJsonServer(route).listen(socket, onListening));

  function onListening(): void {
    lifetime = new Lifetime(
      socket,
      host.processOf(process.env).pid,
      () => exchanges.busy,
      () => conversation.close(),
    );
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => lifetime.onSignal());
    try {
      writeSync(1, 'listening');
    } catch {
      // The client that started this process has gone; the next one finds the socket.
    }
    keepHeapLean();
  }
}
