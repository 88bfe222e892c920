import type { ChildProcess } from 'node:child_process';
import { writeSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type DoorName, Doors, hostPidOf, hostVersionOf } from '@prebrief/claude-code';
import { messageOutput } from '@prebrief/claude-code/envelope';
import type { JsonObject } from '@prebrief/core';
import { keepHeapLean, manifestOf, messageOf, within } from '@prebrief/runtime';
import { type Cover, STATUS_OTHER_VERSION } from '../door/deliver.js';
import { cliDir } from '../installation.js';
import { openConversation } from './conversation.js';
import { EventLog } from './event-log.js';
import { type Caller, Exchanges } from './exchanges.js';
import { Lifetime } from './lifetime.js';

/** What `status` answers. */
export interface SessionStatus {
  pid: number;
  version: string;
  sessionId: string;
  projectDir: string;
  hostVersion?: string;
  /** The door and time of the latest event. */
  door?: DoorName;
  lastEventAt?: string;
}

interface Setup {
  socket: string;
  projectDir: string;
  sessionId: string;
  spare: ChildProcess;
}

/** How long events under way may go on in a process that is being replaced. */
const DRAIN_MS = 10_000;

const installedVersion = (): string | undefined => manifestOf(cliDir)?.version?.toString();

/** The main function of the session process. */
export function serve({ socket, ...setup }: Setup): void {
  const log = new EventLog();
  const conversation = openConversation({ ...setup, observe: (...parts) => log.add(...parts) });
  const doors = new Doors(conversation);
  const exchanges = new Exchanges();
  const underWay = new Set<Promise<void>>();
  const version = installedVersion() ?? '';
  let lifetime: Lifetime;

  function event(door: DoorName, cover: Cover, body: JsonObject, caller: Caller): void {
    lifetime.touch(hostPidOf(cover.env));
    const work = exchanges.begin(caller, async ({ signal, show }) => {
      const ends = (door === 'mod' ? body.kind : body.hook_event_name) === 'SessionEnd';
      // The host waits only briefly for the end of a session; its providers may still finish.
      const visit = { ...cover, signal: ends ? undefined : signal };
      const manage = async (attended: boolean): Promise<string> =>
        (await import('../manage/menu.js')).providersMenu({ conversation, log, show: attended ? show : undefined });
      try {
        const answer = await (door === 'mod'
          ? doors.mod(body, { ...visit, show, manage })
          : doors.command(body, visit));
        if (ends && !('handOff' in answer)) void lifetime.end();
        return answer;
      } catch (error) {
        const message = `an event could not be handled: ${messageOf(error)}. Run: prebrief doctor`;
        return door === 'mod' ? { log: [`Prebrief: ${message}`] } : JSON.parse(messageOutput(message));
      }
    });
    underWay.add(work);
    void work.finally(() => underWay.delete(work));
  }

  function route(path: string, text: string, caller: Caller, fail: (status: number) => void): void {
    const isCovered = path === '/hook' || path === '/relay';
    const split = isCovered ? text.indexOf('\n') : -1;
    const body: JsonObject = JSON.parse(text.slice(split + 1) || '{}');
    if (isCovered || path === '/mod') {
      const cover: Cover = isCovered ? JSON.parse(text.slice(0, split)) : { env: process.env, version };
      // After an upgrade the mod's request is refused, and its relay meets the new version's door.
      const isOutdated = isCovered ? cover.version !== version : (installedVersion() ?? version) !== version;
      if (isOutdated && isCovered) void lifetime.end(within(DRAIN_MS, Promise.all(underWay), () => {}));
      if (isOutdated || lifetime.ending) fail(STATUS_OTHER_VERSION);
      else event(path === '/hook' ? 'command' : 'mod', cover, body, caller);
    } else if (path === '/resume') {
      if (!exchanges.resume(String(body.resume), caller, body.answer?.toString())) fail(404);
    } else if (path === '/log') caller.reply({ records: log.after(Number(body.after ?? 0)) });
    else if (path === '/status') {
      const latest = log.after(0).at(-1);
      const { sessionId, projectDir } = setup;
      const about = { pid: process.pid, version, sessionId, projectDir, hostVersion: hostVersionOf(process.env) };
      caller.reply({ ...about, door: latest?.door, lastEventAt: latest?.time } satisfies SessionStatus);
    } else fail(404);
  }

  function receive(request: IncomingMessage, response: ServerResponse): void {
    const chunks: Buffer[] = [];
    const send = (status: number, body: object): void =>
      void response.writeHead(status).end(`${JSON.stringify(body)}\n`);
    const caller: Caller = {
      reply: (body) => send(200, body),
      onGone: (listener) => response.on('close', () => response.writableEnded || listener()),
    };
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      try {
        route(request.url ?? '', Buffer.concat(chunks).toString(), caller, (status) => send(status, {}));
      } catch {
        send(400, {});
      }
    });
  }

  // An idle connection stays open: the mod could not tell its closing from a crash.
  const server = createServer(
    { keepAliveTimeout: 0, requestTimeout: 0, headersTimeout: 0, connectionsCheckingInterval: 2 ** 30 },
    receive,
  );
  server.listen(socket, () => {
    lifetime = new Lifetime(
      socket,
      () => exchanges.busy,
      () => conversation.close(),
    );
    lifetime.touch(hostPidOf(process.env));
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => lifetime.onSignal());
    try {
      writeSync(1, 'listening');
    } catch {
      // The door that started this process has gone; the next one finds the socket.
    }
    // Nothing here runs long enough to repay the optimizing compiler's memory.
    keepHeapLean('--no-opt');
  });
  // Providers load while the door connects.
  void conversation.session.prepare();
}
