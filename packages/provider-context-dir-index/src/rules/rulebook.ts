import { basename, dirname } from 'node:path';
import type { ProviderContext, ToolCall } from '@prebrief/core';
import { ancestors, isInside, realPath, relativePath } from '@prebrief/kit/paths';
import type { Document } from '../documents/document.js';
import { matchingGlob, narrownessOf } from '../documents/globs.js';
import type { Shelf } from '../documents/library.js';
import { showsWhole } from '../touch/files.js';
import { checkoutsOf, foldersOver, type Rule, rulesAmong, rulesIn } from './find.js';
import { isPartOf, textsLoadedByHost } from './host.js';

/** A rule that applies now. */
export interface DueRule extends Rule {
  /** What called it up, for `prebrief preview`. A rule that holds from the start has no reason. */
  reason?: string;
  /** Narrower rules go first. One for all files, or for all of one type, has 0. */
  narrowness?: number;
  /** Its folder, if that lies below the session's. It applies only there. */
  nestedIn?: string;
}

/** What is remembered of one agent's conversation. */
export interface AgentMemory {
  /** The rules that its prompts and files have called up, by path. */
  called: Map<string, DueRule>;
  /** By folder, the texts of rules that the host has loaded, or the agent read, since the start. */
  loaded: Map<string, Set<string>>;
}

export type Rulebook = Awaited<ReturnType<typeof openRulebook>>;

/** Cursor's `@name` and Kiro's `#name`, but no `@folder/file`, which the host reads itself. */
const MENTION = /(?<=(?<!\w)[@#])[\p{L}\p{N}_.-]*[\p{L}\p{N}](?![\w/])/gu;

const nameOf = (path: string): string => basename(path).replace(/\.mdc?$/, '');

/** Works out which rules apply in one event. The host was started in `startDir`. */
export async function openRulebook(
  context: ProviderContext,
  shelf: Shelf,
  startDir: string,
  { called, loaded }: AgentMemory,
) {
  const { projectDir, hostInstructions = [] } = context;
  const checkouts = checkoutsOf(context);
  const startFolders = foldersOver(startDir, checkouts);
  const startRules = await rulesIn(startFolders, shelf, projectDir, checkouts);
  const alwaysRules = startRules.filter(({ isAlways }) => isAlways);
  const noteLoaded = (folder: string, texts: readonly string[]) =>
    loaded.set(folder, new Set([...(loaded.get(folder) ?? []), ...texts]));

  return {
    /** The rules that belong in the index. */
    listed: startRules.flatMap(({ isListed, document }) => (isListed ? document : [])),

    /** Calls up the rules that a prompt names. */
    hear(prompt: string): void {
      const names = prompt.match(MENTION)?.map(nameOf) ?? [];
      for (const rule of startRules) {
        const { path } = rule.document;
        if (names.includes(nameOf(path)))
          called.set(path, { ...rule, reason: 'a prompt names it' });
      }
    },

    /** Calls up the rules for a file that a call touches. */
    async touch(call: ToolCall, file: string, documents: readonly Document[]) {
      // The project may be one folder of a checkout, and the agent may be in a worktree.
      const bases = [projectDir, ...checkouts.filter((top) => !isInside(top, projectDir))];
      const paths = bases.flatMap((base) => (isInside(base, file) ? relativePath(base, file) : []));
      const folders = foldersOver(dirname(file), checkouts);
      const nestedFolders = folders.filter((folder) => !startFolders.includes(folder));
      const nested = await rulesIn(nestedFolders, shelf, projectDir, checkouts);
      const above = startRules.filter(({ folder = '' }) => folders.includes(folder));
      const real = realPath(file);
      const due: DueRule[] = [];
      const listed: Document[] = [];
      for (const rule of [...above, ...nested, ...rulesAmong(documents)]) {
        const { document, folder, globs = [] } = rule;
        // People write a nested rule's globs from its own folder, or from the project's.
        const glob = matchingGlob(globs, folder ? [relativePath(folder, file), ...paths] : paths);
        const nestedIn = nested.includes(rule) ? folder : undefined;
        if (document.file.real === real) {
          // An agent that reads the rule's own file needs no copy of it.
          if (showsWhole(call, file, document.text()))
            noteLoaded(folder ?? startDir, [document.body()]);
        } else if (glob) {
          const narrowness = narrownessOf(glob);
          due.push({ ...rule, nestedIn, narrowness, reason: `a file matches ${glob}` });
        } else if (nestedIn && rule.isAlways) {
          due.push({ ...rule, nestedIn, narrowness: 1, reason: 'a file is in its folder' });
        } else if (nestedIn && rule.isListed) listed.push(document);
      }
      for (const rule of due) called.set(rule.document.path, rule);
      // A host loads nothing for a file outside the folder that it was started in.
      const loading = hostInstructions.filter(
        ({ loadsOn }) => loadsOn.includes(call.kind) && isInside(startDir, file),
      );
      for (const folder of folders)
        noteLoaded(folder, textsLoadedByHost(loading, [folder], startFolders, due));
      return {
        /** The file's path within the checkout that the agent works in, if it lies there. */
        path: paths.at(-1),
        due,
        /** The rules of the file's folders that the model is only told of. */
        listed,
      };
    },

    /** The rules that the agent should have by now, except those that it has without us. */
    due(documents: readonly Document[]): DueRule[] {
      // A file that has since become a link has not been checked for where it leads.
      const current = [...called.values()]
        .filter(({ document: { file } }) => realPath(file.real) === file.real)
        .sort((a, b) => (b.narrowness ?? 0) - (a.narrowness ?? 0));
      const always = [...alwaysRules, ...rulesAmong(documents).filter(({ isAlways }) => isAlways)];
      const atStart = textsLoadedByHost(hostInstructions, startFolders, startFolders, alwaysRules);
      return [...current, ...always].filter(({ document, nestedIn }: DueRule) => {
        // A text that was loaded for one folder says nothing about another.
        const folders = [...startFolders, ...(nestedIn ? ancestors(nestedIn) : [])];
        const texts = folders.flatMap((folder) => [...(loaded.get(folder) ?? [])]);
        const body = document.body();
        return body !== '' && ![...atStart, ...texts].some((text) => isPartOf(text, body));
      });
    },
  };
}
