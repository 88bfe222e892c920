// Finds a project's commands, and chooses those that a set of edits calls for.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { WorkingTree } from '../edits/states.js';
import { ancestors, isInside, relativePath } from '../paths/index.js';
import { digest } from '../text/digest.js';
import { readText } from '../text/read.js';
import type { Folder, FoundCommand, Tool } from './tool.js';

/**
 * Folders that hold samples or other people's code. A manifest in one is no part of the project.
 */
const NOT_OWN =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third[_-]party|testdata|_*fixtures?_*|templates?|examples?|samples?|docs?|tests?)(?:\/|$)/;
const DEEPEST_PROJECT = 3;
/** Up to this many projects of one tool beside each other are taken to depend on each other. */
const MOST_SIBLINGS = 4;

/** Whether `outer` is of the same kind as `inner`, and in a folder above it. */
export const isAbove = (outer: FoundCommand, inner: FoundCommand): boolean =>
  outer.kind === inner.kind && outer.dir !== inner.dir && isInside(outer.dir, inner.dir);

/**
 * In lower case, since some disks ignore case. Nothing for a folder that has gone or can't be read.
 */
function namesIn(dir: string): Set<string> {
  try {
    return new Set(readdirSync(dir).map((name) => name.toLowerCase()));
  } catch {
    return new Set();
  }
}

function folderAt(dir: string, projectDir: string, tree: WorkingTree): Folder {
  // The tools ask each of thousands of folders for dozens of names. One listing rules out most.
  const names = namesIn(dir);
  const mayExist = (path: string): boolean =>
    !/^\.?\w[\w.-]*$/.test(path) || names.has(path.toLowerCase());
  const glob: Folder['glob'] = (patterns, deep) =>
    globSync(patterns, { cwd: dir, deep, ignore: ['**/node_modules'] }).sort();
  const exists = (path: string): boolean =>
    path.includes('*') ? glob(path).length > 0 : mayExist(path) && existsSync(join(dir, path));
  return {
    dir,
    root: tree.root,
    env: tree.env,
    isProject: dir === projectDir,
    has: (...paths) => paths.some(exists),
    text: (path) => (mayExist(path) ? readText(join(dir, path)) : ''),
    glob,
    above: (name) =>
      ancestors(dir, tree.root)
        .slice(1)
        .map((above) => ({ text: readText(join(above, name)), path: relativePath(above, dir) }))
        .filter(({ text }) => text),
    at: (other) => folderAt(other, projectDir, tree),
  };
}

function commandsIn(folder: Folder, tools: readonly Tool[]): FoundCommand[] {
  const { dir } = folder;
  const commands: FoundCommand[] = [];
  for (const tool of tools) {
    for (const found of [tool.find?.(folder) || []].flat()) {
      const { kind = 'test', line } = found;
      const command = { ...found, kind, dir, tool: tool.name, id: digest([dir, line]) };
      const umbrella = commands.find((each) => each.isUmbrella && each.kind === command.kind);
      if (!umbrella) {
        commands.push(command);
        continue;
      }
      // The person who types `make test` has the environment for the tool behind it.
      umbrella.env = { ...command.env, ...umbrella.env };
      umbrella.others = [...(umbrella.others ?? []), command.line];
      const sources = [umbrella.sources, command.sources].flatMap(
        (pattern) => pattern?.source ?? [],
      );
      if (sources.length > 0) umbrella.sources = new RegExp(sources.join('|'));
    }
  }
  return commands;
}

/**
 * The commands of a project. `folders` are the tree's folders that git doesn't ignore, by their
 * paths from its root.
 */
export class ProjectCommands {
  readonly #byFolder = new Map<string, FoundCommand[]>();

  constructor(
    private readonly tree: WorkingTree,
    private readonly projectDir: string,
    private readonly folders: readonly string[],
    private readonly tools: readonly Tool[],
  ) {}

  /** Those that have no command of their kind and language above them. */
  outermost(): FoundCommand[] {
    const below = this.folders
      .map((path) => join(this.tree.root, path))
      .filter((dir) => isInside(this.projectDir, dir) && dir !== this.projectDir)
      .filter((dir) => relativePath(this.projectDir, dir).split('/').length <= DEEPEST_PROJECT);
    const found: FoundCommand[] = [];
    for (const dir of [this.projectDir, ...below]) {
      const isCovered = (inner: FoundCommand): boolean =>
        found.some(
          (outer) => isAbove(outer, inner) && (outer.isUmbrella || outer.tool === inner.tool),
        );
      found.push(...this.#in(dir).filter((each) => !isCovered(each)));
    }
    if (found.length > 0) return found;
    const above = ancestors(this.projectDir, this.tree.root).slice(1);
    return above.map((dir) => this.#in(dir)).find(({ length }) => length > 0) ?? [];
  }

  /**
   * Each command that these edits call for, outer ones first, with the files that it answers for.
   */
  choose(files: readonly string[]): Map<FoundCommand, string[]> {
    const outermost = this.outermost();
    const chosen = new Map<FoundCommand, string[]>();
    for (const file of files) {
      const dirs = isInside(this.projectDir, file) ? ancestors(dirname(file), this.projectDir) : [];
      const around = dirs.reverse().flatMap((dir) => this.#in(dir));
      for (const kind of new Set([...outermost, ...around].map(({ kind }) => kind))) {
        const ofKind = (some: readonly FoundCommand[]): FoundCommand[] =>
          some.filter((each) => each.kind === kind);
        for (const command of commandsFor(file, ofKind(around), ofKind(outermost))) {
          if (command.skips?.test(file)) continue;
          if (!chosen.get(command)?.push(file)) chosen.set(command, [file]);
        }
      }
    }
    return new Map([...chosen].sort(([a], [b]) => a.dir.length - b.dir.length));
  }

  #in(dir: string): FoundCommand[] {
    const isOwn =
      !isInside(this.projectDir, dir) || !NOT_OWN.test(relativePath(this.projectDir, dir));
    const commands =
      this.#byFolder.get(dir) ??
      (isOwn ? commandsIn(folderAt(dir, this.projectDir, this.tree), this.tools) : []);
    this.#byFolder.set(dir, commands);
    return commands;
  }
}

/**
 * Any file can break a test, since code can read anything. So a file that no command is about runs
 * all that are around it, and one that has none around it runs all that there are.
 */
function commandsFor(
  file: string,
  around: FoundCommand[],
  outermost: FoundCommand[],
): FoundCommand[] {
  const isAbout = ({ sources }: FoundCommand): boolean => sources?.test(file) ?? false;
  const candidates = around.length > 0 ? around : outermost;
  const own = candidates.some(isAbout)
    ? candidates.filter((each) => isAbout(each) || !each.sources)
    : candidates;
  const siblings = outermost.filter((each) => !own.includes(each) && isAbout(each));
  return siblings.length < MOST_SIBLINGS ? [...own, ...siblings] : own;
}
