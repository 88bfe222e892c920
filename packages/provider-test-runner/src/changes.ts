import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolCall } from '@prebrief/core';
import { changedSince, openRepository, type Place, type Snapshot, takeSnapshot } from '@prebrief/kit/git';
import { realPath } from '@prebrief/kit/paths';
import { stampOf } from './paths.js';

/** File times come from a coarser clock than Date.now(). */
const CLOCK_SLACK_MS = 20;

/** The id under which the main conversation is kept beside its subagents. */
export const MAIN = '';

/** Which files a turn has changed, through editing tools or commands, and which of them are tested as they are. */
export class Changes {
  private readonly edited = new Map<string, Set<string>>();
  private readonly ranCommands = new Set<string>();
  private readonly snapshots = new Map<string, Snapshot>();
  private readonly tested = new Map<string, string>();
  private turnStart = 0;

  /** Returns what the user changed since the last turn, which is not the agent's doing. */
  async startTurn(place: Place): Promise<string[]> {
    // A prompt can arrive in mid-turn, before the work of its commands was looked at.
    if (this.ranCommands.size > 0) return [];
    this.turnStart = Date.now() - CLOCK_SLACK_MS;
    const edited = new Set([...this.edited.values()].flatMap((files) => [...files]));
    const changed = this.untested([...(await this.settle(place)), ...this.tested.keys()]);
    this.markTested(changed.filter((file) => this.tested.has(file) && !edited.has(file)));
    return changed;
  }

  /** Takes the working tree as it is for the new starting point, and returns what differs from the last. */
  async settle(place: Place): Promise<string[]> {
    const repository = await openRepository(place);
    const before = repository && this.snapshots.get(repository.root);
    this.snapshots.clear();
    if (!repository) return [];
    const since = before && (await changedSince(repository, before));
    this.snapshots.set(repository.root, since?.snapshot ?? (await takeSnapshot(repository)));
    return since?.files ?? [];
  }

  /** Returns the files that these calls edited. */
  record(agent: string, calls: readonly ToolCall[]): string[] {
    if (calls.some(({ kind }) => kind === 'command')) this.ranCommands.add(agent);
    // With a matcher, a call of another kind may be an MCP tool that writes.
    const files = new Set(calls.flatMap(({ kind, files }) => (kind === 'read' ? [] : files.map(realPath))));
    this.edited.set(agent, new Set([...(this.edited.get(agent) ?? []), ...files]));
    return [...files];
  }

  markTested(files: readonly string[]): void {
    for (const file of files) this.tested.set(file, stampOf(file));
  }

  untested(files: readonly string[]): string[] {
    return files.filter((file) => this.tested.get(file) !== stampOf(file));
  }

  /** What is still untested when an agent stops. The main conversation answers for its subagents too. */
  async atStop(agent: string, place: Place, onGitError: (error: unknown) => void): Promise<string[]> {
    const agents = agent === MAIN ? [...this.edited.keys()] : [agent];
    const files = agents.flatMap((each) => [...(this.edited.get(each) ?? [])]);
    const mayHaveWritten = agent === MAIN || this.ranCommands.has(agent);
    const inTree = mayHaveWritten ? await this.changedInTree(place).catch(onGitError) : undefined;
    this.ranCommands.delete(agent);
    if (agent === MAIN) {
      this.edited.clear();
      this.ranCommands.clear();
    }
    // Git doesn't see that a command has undone an edit of this turn.
    const undone = mayHaveWritten ? this.tested.keys() : [];
    return this.untested([...new Set([...files, ...(inTree ?? []), ...undone])]);
  }

  private async changedInTree(place: Place): Promise<string[]> {
    const repository = await openRepository(place);
    if (!repository) return [];
    const before = this.snapshots.get(repository.root);
    if (before) return (await changedSince(repository, before)).files;
    // A worktree entered in mid-turn has no snapshot, so file times decide.
    const dirty = [...(await takeSnapshot(repository)).dirty.keys()].map((path) => join(repository.root, path));
    return dirty.filter((file) => !stampOf(file) || statSync(file).ctimeMs >= this.turnStart);
  }
}
