import { existsSync, rmdir, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostOurProviders, keepHeapLean, projectCli } from '@prebrief/runtime';
import { identityOf, socketIn } from '../hook/address.js';
import { locate, type Target } from '../hook/locate.js';
import type { Header } from '../hook/protocol.js';
import type { Caller, Reply } from './caller.js';
import { resume } from './exchanges.js';
import { installsFor, ownInstall, routeOf } from './installs.js';
import { Pipes } from './pipes.js';
import { type Request, serveRequest } from './requests.js';
import { FLUSH_MS, ServedSession } from './served-session.js';

const CHECK_MS = 1000;
/** The client that started the process sends its event at once, unless it was ended first. */
const UNUSED_MS = 10_000;

interface Place {
  /** Where clients look for this process. */
  address: string;
  socket: string;
  /** The folder that holds the sockets. */
  folder: string;
  projectDir: string;
}

/** The mod learns from each answer through `prebrief relay` where its session listens. */
const tellingSocket = (caller: Caller, socket: string): Caller => ({
  ...caller,
  reply: (reply) => caller.reply(typeof reply === 'string' ? reply : { ...reply, socket }),
});

/** The main function of the process that serves a project's sessions. `server` already listens. */
export function serve(server: Server, { address, socket, folder, projectDir }: Place): void {
  const hasSocketFile = process.platform !== 'win32';
  const install = ownInstall(projectDir);
  const pipes = new Pipes(address, onRequest);
  const sessions = new Map<string, ServedSession>();
  const closing = new Set<Promise<unknown>>();
  /**
   * The routes that have led `prebrief hook` or `prebrief relay` to this process. An event from
   * hook.sh with one of these routes belongs here too.
   */
  const routes = new Set<string>();
  /** Why the sessions of an earlier process have lost their state. */
  let loss: 'replaced' | 'upgraded' = 'replaced';
  let wantedUntil = Date.now() + UNUSED_MS;
  let isEnding = false;

  function onRequest(request: Request, caller: Caller): void {
    const { header } = request;
    const reply = header ? fromClient(header, request, caller) : fromScript(request, caller);
    if (reply) caller.reply(reply);
  }

  /** Hands a request to its session, or else returns the reply. So does `fromScript`. */
  function fromClient(header: Header, request: Request, caller: Caller): Reply | undefined {
    const { body, env } = request;
    const target = locate(body, env, header.transport);
    const isMod = header.transport === 'mod';
    const client = isMod ? tellingSocket(caller, socketOf(target)) : caller;
    if (isMod && body.resume) {
      resume(body, client);
      return;
    }
    const isOutdated = header.version !== install.version || !install.installedVersion();
    if (isOutdated) void end();
    if (isEnding) return isOutdated ? 'outdated' : 'declined';
    routes.add(routeOf(target, env));
    handle(target, header, request, client);
  }

  /** hook.sh can't tell whether this is the right process. If not, it runs `prebrief hook`. */
  function fromScript({ body, env }: Request, caller: Caller): Reply | undefined {
    // Under Yarn's Plug'n'Play, `prebrief hook` would have added the options that Node needs there.
    if (process.versions.pnp) env = { ...env, ...projectCli(projectDir, env)?.env };
    const target = locate(body, env, 'command');
    if (target.isTaken || target.output) return target.output ?? {};
    const installed = install.installedVersion();
    const isKnown = target.projectDir === projectDir && sessions.has(target.sessionId);
    const isOurs = installed === install.version && (isKnown || routes.has(routeOf(target, env)));
    // With no install left, as after `rm -rf node_modules`, only this process can still guard.
    const isLast = isKnown && !installed && !installsFor(target, env).some(Boolean);
    if (isEnding || !(isOurs || isLast)) return 'declined';
    const disruption = isLast ? 'uninstalled' : undefined;
    handle(target, { transport: 'command', disruption }, { body, env }, caller);
  }

  const socketOf = ({ sessionId }: Target): string =>
    socketIn(folder, 'sock', [projectDir, sessionId]);

  function handle(
    target: Target,
    { transport, disruption }: Omit<Header, 'version'>,
    { body, env }: Request,
    caller: Caller,
  ): void {
    if (disruption === 'upgraded') loss = disruption;
    let session = sessions.get(target.sessionId);
    if (!session?.takes(transport, body)) {
      close(target.sessionId);
      // A process that dies leaves its sessions' sockets behind.
      if (identityOf(socketOf(target))) disruption ??= loss;
      session = new ServedSession(target, env, socketOf(target), install);
      sessions.set(target.sessionId, session);
    }
    const answered = session.event(transport, body, env, disruption, caller);
    // The client waits for its connection to close, so that must come before the new pipes.
    void answered.then(() => setImmediate(() => pipes.restock(env)));
  }

  function close(sessionId: string, goesOnElsewhere = false): void {
    const session = sessions.get(sessionId);
    if (!session) return;
    sessions.delete(sessionId);
    wantedUntil = 0;
    const closed = session.close(goesOnElsewhere).catch(() => {});
    closing.add(closed);
    void closed.then(() => closing.delete(closed));
  }

  function check(): void {
    for (const [sessionId, session] of sessions) if (session.isOver) close(sessionId);
    const isUnused = sessions.size === 0 && Date.now() > wantedUntil;
    if (isUnused || (hasSocketFile && !existsSync(socket))) void end();
  }

  /** Gives up the socket at once, so that a successor can take it. Events under way may finish. */
  async function end(sessionsGoOn = true): Promise<void> {
    if (isEnding) return;
    isEnding = true;
    if (hasSocketFile) {
      rmSync(socket, { force: true });
      // This fails, as it should, if a successor has taken the address.
      rmdir(address, () => {});
    }
    pipes.close();
    for (const sessionId of sessions.keys()) close(sessionId, sessionsGoOn);
    await Promise.all([...closing, sleep(FLUSH_MS)]);
    process.exit();
  }

  /** A session whose host lives goes on in the next process, which repeats an interrupted event. */
  function onSignal(): void {
    if ([...sessions.values()].some((session) => session.isInUse)) process.exit();
    void end(false);
  }

  server.on('connection', (connection) => serveRequest(connection, connection, onRequest));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, onSignal);
  setInterval(check, CHECK_MS);
  hostOurProviders();
  keepHeapLean();
}
