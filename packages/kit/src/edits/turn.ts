import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { ProviderContext, ProviderEvent, ProviderResult, ToolCall } from '@prebrief/core';
import { openRepository, type Repository } from '../git/repository.js';
import { ancestors, isInside, realPath } from '../paths/index.js';
import { Account, changedAt } from './account.js';
import { Activity, type Span } from './activity.js';
import { type Check, Checks, type Moment, type View } from './checks.js';
import { isNamedBy, looksLikeOutput, writesAnything } from './commands.js';
import { Copies } from './copy.js';
import { type EditedTree, viewOf } from './view.js';

/** The id under which the main conversation stands beside its subagents. */
export const MAIN_AGENT = '';

/** From one prompt of the user's to the next. What was there before the prompt is old, whoever wrote it. */
export interface Turn extends Pick<Moment, 'id' | 'trees'> {
  /** The event's result. A run that outlasts `waitMs` goes on, and its result is pushed. Call it on every event. */
  check(check: Check): Promise<ProviderResult>;
}

/** Calls that have begun, and whose end was not yet seen. */
interface Pending {
  calls: ToolCall[];
  startedAt: number;
}

const filesOf = (calls: readonly ToolCall[]): string[] =>
  calls.flatMap(({ kind, files }) => (kind === 'read' ? [] : files.map(realPath)));
const stampOf = (trees: readonly EditedTree[]): string =>
  trees.flatMap(({ edits }) => edits.map(({ file, stamp }) => `${file} ${stamp}`)).join('\n');

class Tracker {
  readonly #copies = new Copies();
  readonly #activity: Activity;
  readonly #checks: Checks;
  /** Ends git's processes. A run in the background outlives its event, and so can't use the event's signal. */
  #git = new AbortController();
  #id = 0;
  #accounts = new Map<string, { account: Account; projectDir: string }>();
  #pending = new Map<string, Pending>();
  /** Agents with a command that goes on after its call. */
  #inBackground = new Set<string>();
  #heardAt = Number.POSITIVE_INFINITY;
  #bookings = 0;
  #hasStopped = false;
  #checked = '';
  #queue: Promise<unknown> = Promise.resolve();

  constructor(projectDir: string) {
    this.#activity = new Activity(realPath(projectDir));
    this.#checks = new Checks(this.#activity);
  }

  /** Each entry of a provider brings the same event, so hearing one twice changes nothing. */
  async hear(context: ProviderContext): Promise<Turn> {
    const [agent, heardAt] = [context.event.agent?.id ?? MAIN_AGENT, Date.now()];
    const giveUp = (): void => {
      this.#git.abort();
      this.#git = new AbortController();
    };
    context.signal.addEventListener('abort', giveUp);
    const here = await this.#inTurn(context, () => this.#hear(context, agent)).finally(() =>
      context.signal.removeEventListener('abort', giveUp),
    );
    const view = await this.#inTurn(context, () => this.#view(agent, here));
    const look = (): Promise<View> =>
      this.#inTurn(context, async () => {
        for (const each of this.#pending.keys()) await this.#book([], each, context);
        return this.#view(agent, here);
      });
    return {
      id: view.id,
      trees: view.trees,
      check: (check) => this.#checks.answer({ context, agent, heardAt, view, look }, check),
    };
  }

  async close(): Promise<void> {
    this.#git.abort();
    await this.#checks.close();
    this.#activity.close();
    this.#copies.remove();
  }

  #inTurn<T>({ env }: ProviderContext, work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(async () => {
      for (const [root, { account }] of this.#accounts) {
        if (!existsSync(root)) this.#accounts.delete(root);
        else if (account.repository)
          account.repository = await openRepository({ cwd: root, env, signal: this.#git.signal });
      }
      this.#settleDisputes();
      return work();
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  #settleDisputes(): void {
    const calls = [...this.#pending.values()].flatMap((pending) => pending.calls);
    if (this.#inBackground.size > 0 || calls.some(writesAnything)) return;
    const [hadCompany, written] = [this.#company(), filesOf(calls)];
    for (const { account } of this.#accounts.values())
      account.settleDisputes((file) => !written.includes(file) && hadCompany(file));
  }

  /** Tells whether a check was running when a file was last written. */
  #company(): (file: string) => boolean {
    let spans: Span[] | undefined;
    return (file) => {
      spans ??= this.#activity.spans();
      const time = changedAt(file);
      return spans.some(({ from, to }) => from <= time && time <= to);
    };
  }

  /** Gives the trees that the agent works in. */
  async #hear(context: ProviderContext, agent: string): Promise<Account[]> {
    const { event } = context;
    if (event.name === 'UserPromptSubmit' && !event.automated) await this.#startTurn();
    const here = await this.#open([context.projectDir, context.cwd], context);

    if (event.base) await this.#claimAll(here, event.base);
    else if (event.name === 'UserPromptSubmit') for (const account of here) await account.begin(agent);
    else if (event.name === 'PreToolUse') await this.#before(event.tool, agent, context);
    else if (event.name === 'PostToolUse') await this.#after(event.tools, agent, context);
    else if (event.name === 'Stop' || event.name === 'SubagentStop') await this.#stop(event, agent, context);
    this.#heardAt = Date.now();
    return here;
  }

  async #view(agent: string, here: readonly Account[]): Promise<View> {
    const all = await this.#views();
    const isOwn = ({ edits, root }: EditedTree): boolean =>
      edits.some(({ agents }) => agents.has(agent)) || here.some((account) => account.root === root);
    const markChecked = (): void => {
      this.#checked = stampOf(all);
    };
    return { id: this.#id, trees: all.filter(isOwn), markChecked, all, bookings: this.#bookings };
  }

  async #startTurn(): Promise<void> {
    this.#pending.clear();
    const stamp = this.#hasStopped ? '' : stampOf(await this.#views());
    if (stamp && stamp !== this.#checked) return;
    this.#id++;
    this.#accounts.clear();
    this.#inBackground.clear();
    this.#hasStopped = false;
  }

  async #claimAll(accounts: readonly Account[], base: string): Promise<void> {
    if (this.#checked !== '' || (await accounts[0]?.edits())?.size) return;
    await accounts[0]?.claimAllSince(base, MAIN_AGENT);
  }

  async #before(call: ToolCall, agent: string, context: ProviderContext): Promise<void> {
    const files = filesOf([call]);
    await this.#open(files.map(dirname), context);
    const pending = this.#pending.get(agent) ?? { calls: [], startedAt: Date.now() };
    this.#pending.set(agent, pending);
    if (writesAnything(call) && !pending.calls.some(writesAnything) && !this.#inBackground.has(agent)) {
      // The writes before it in this reply are done, and must be booked before the tree is noted anew.
      for (const { account } of this.#accounts.values()) {
        const written = filesOf(pending.calls).filter((file) => this.#accountOf(file) === account);
        await account.end(agent, { files: written, anything: false, startedAt: pending.startedAt });
      }
    }
    for (const file of files) if (!filesOf(pending.calls).includes(file)) this.#accountOf(file)?.beforeWrite(file);
    pending.calls.push(call);
  }

  async #after(done: readonly ToolCall[], agent: string, context: ProviderContext): Promise<void> {
    await this.#book(done, agent, context);
    this.#pending.delete(agent);
  }

  async #book(done: readonly ToolCall[], agent: string, context: ProviderContext): Promise<void> {
    const pending = this.#pending.get(agent);
    const { calls: begun = [], startedAt = this.#heardAt } = pending ?? {};
    const hadCompany = this.#company();
    const calls = [...begun, ...done];
    const files = filesOf(calls);
    if (calls.some((call) => call.kind === 'command' && call.input.run_in_background && writesAnything(call)))
      this.#inBackground.add(agent);
    const anything = !context.event.planning && (calls.some(writesAnything) || this.#inBackground.has(agent));
    if (anything || files.length > 0) {
      await this.#open(files.map(dirname), context);
      for (const { account } of this.#accounts.values()) {
        await account.end(agent, {
          files: files.filter((file) => this.#accountOf(file) === account),
          anything,
          startedAt,
          isDisputed: (file) => hadCompany(file) && !isNamedBy(calls, account.root, file),
          isOutput: (file, isUntracked) => looksLikeOutput(calls, account.root, file, isUntracked),
        });
      }
      this.#bookings++;
      this.#hasStopped = false;
    }
  }

  async #stop(event: ProviderEvent, agent: string, context: ProviderContext): Promise<void> {
    const isEnd = event.name === 'Stop';
    const agents = isEnd ? new Set([agent, ...this.#pending.keys(), ...this.#inBackground]) : [agent];
    for (const each of agents) await this.#after([], each, context);
    // The user may have undone an edit meanwhile.
    for (const { account } of this.#accounts.values()) await account.begin(agent);
    if (isEnd) this.#hasStopped = true;
  }

  #views(): Promise<EditedTree[]> {
    return Promise.all(
      [...this.#accounts.values()].map(({ account, projectDir }) =>
        viewOf(account, projectDir, this.#id, this.#copies),
      ),
    );
  }

  /** The innermost tree that holds a file. */
  #accountOf(file: string): Account | undefined {
    const root = ancestors(dirname(file)).find((dir) => this.#accounts.has(dir) || existsSync(join(dir, '.git')));
    return this.#accounts.get(root ?? '')?.account;
  }

  /**
   * The trees of these folders: the project's, its worktrees, and repositories inside it. Any other is left alone,
   * because checking a folder runs code that nobody has trusted.
   */
  async #open(dirs: readonly string[], context: ProviderContext): Promise<Account[]> {
    const projectDir = realPath(context.projectDir);
    const repositoryOf = (dir: string): Promise<Repository | undefined> =>
      openRepository({ cwd: ancestors(dir).find(existsSync) ?? dir, env: context.env, signal: this.#git.signal });
    const own = await repositoryOf(projectDir);
    const opened = new Set<Account>();
    for (const dir of new Set(dirs.map(realPath))) {
      const repository = await repositoryOf(dir);
      const root = repository?.root ?? projectDir;
      const isTwin = own && repository?.commonDir === own.commonDir;
      if (!isTwin && !(isInside(projectDir, dir) && isInside(projectDir, root))) continue;
      const inTree = isTwin ? join(root, relative(own.root, projectDir)) : root;
      const known = this.#accounts.get(root) ?? { account: new Account(root, repository), projectDir: inTree };
      this.#accounts.set(root, known);
      opened.add(known.account);
    }
    return [...opened];
  }
}

/** What the turn has changed so far. Call it on every event of a provider that sets `tracksEdits`. */
export async function trackEdits(context: ProviderContext): Promise<Turn> {
  const tracker = await context.keep(
    '@prebrief/kit/edits',
    () => new Tracker(context.projectDir),
    (kept) => kept.close(),
  );
  return tracker.hear(context);
}
