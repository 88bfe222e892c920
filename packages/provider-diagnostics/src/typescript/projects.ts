import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { installedAt, readManifest } from '@prebrief/kit/packages';
import { ancestors, isInside, realPath } from '@prebrief/kit/paths';
import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';
import { type Syntax, splitArguments, valuesOf } from '../arguments.js';
import { scriptedAt } from '../checker.js';
import type { Scene } from '../job.js';
import { nodeProgram, run } from '../program.js';
import type { Invocation } from '../scripts.js';
import type { Listing, Setup } from './compiler.js';

/** A tsconfig, and how the project checks it. */
export interface Project extends Setup {
  tool: 'tsc' | 'vue-tsc';
  /** Where its TypeScript is looked for. */
  dir: string;
  /** The script that names it, if one does. */
  invocation?: Invocation;
}

export interface Described extends Project {
  files: ReadonlySet<string>;
  references: readonly string[];
  /** Why it could not be described. */
  error?: unknown;
}

export const STARTS = { starts: /^(?:vue-)?tsc(?= |$)(?!.* (?:--(?:init|clean|version|showConfig)|-v)\b)/ };
const PATH_FLAG = /^--(?:outDir|outFile|rootDirs?|baseUrl|declarationDir|typeRoots)$/i;
const SYNTAX: Syntax = {
  valued:
    /^(?:-[ptm]|--(?:project|outDir|outFile|rootDirs?|baseUrl|declarationDir|typeRoots|types|lib|tsBuildInfoFile|generate\w+|locale))$/i,
  dropped:
    /^(?:-[bwfvi]|--(?:build|watch\w*|force|verbose|preserveWatchOutput|incremental|tsBuildInfoFile|generate\w+|locale|\w*diagnostics|list\w+|explainFiles|traceResolution|stopBuildOnErrors))$/i,
};

const shown = z.object({
  files: z.array(z.string()).default([]),
  references: z.array(z.object({ path: z.string() })).default([]),
});

const configAt = (path: string): string => (path.endsWith('.json') ? resolve(path) : join(path, 'tsconfig.json'));

/** The tsconfigs that a script's `tsc` checks. One that is given source files has none. */
export function setupsOf({ words, cwd }: Invocation): Setup[] {
  const plain = words.join('\0').replace(/\0--(?:pretty|incremental)(?:\0(?:true|false))?(?=\0|$)/g, '');
  const { flags, targets } = splitArguments(plain.split('\0').slice(1), cwd, SYNTAX);
  const isBuild = words.some((word) => /^(?:-b|--build)$/.test(word));
  if (targets.length > 0 && !isBuild) return [];
  const isProject = (word = ''): boolean => /^(?:-p|--project)$/.test(word);
  const named = isBuild ? targets : valuesOf(flags, /^(?:-p|--project)$/);
  const own = flags.flatMap((word, index) => {
    const previous = flags[index - 1] ?? '';
    return isProject(word) || isProject(previous) ? [] : PATH_FLAG.test(previous) ? resolve(cwd, word) : word;
  });
  const nearest = ancestors(cwd).find((dir) => existsSync(configAt(dir))) ?? cwd;
  return (named.length > 0 ? named : [nearest]).map((path) => ({ config: configAt(resolve(cwd, path)), flags: own }));
}

/** The folder of the TypeScript whose compiler API can be used. TypeScript 7 is a native program without one. */
export function libraryOf({ dir }: Project): string | undefined {
  const home = installedAt('typescript', dir);
  return home && Number.parseInt(readManifest(home).version, 10) < 7 ? realPath(home) : undefined;
}

/** The TypeScript projects of a tree, described as they are asked for. */
export class Projects {
  readonly #described = new Map<string, Promise<Described>>();
  readonly #folders = new Map<string, Promise<{ scripted: Described[]; others: Described[] }>>();

  constructor(private readonly scene: Scene) {}

  /** The projects that list a file: those of the checking scripts, else those of the nearest tsconfig and the build. */
  async listing(file: string): Promise<Described[]> {
    const lists = ({ files, config }: Described): boolean => files.has(file) || config === file;
    const folders = await this.#above(file);
    const candidates = [...folders.map(({ scripted }) => scripted), ...folders.map(({ others }) => others)];
    return candidates.map((projects) => projects.filter(lists)).find((projects) => projects.length > 0) ?? [];
  }

  /** The projects of the nearest folder that has any. */
  async nearest(file: string): Promise<Described[]> {
    const folders = await this.#above(file);
    return folders.map((each) => (each.scripted.length > 0 ? each.scripted : each.others)).find((all) => all[0]) ?? [];
  }

  /** All that were described so far. */
  known(): Promise<Described[]> {
    return Promise.all(this.#described.values());
  }

  #above(file: string): Promise<{ scripted: Described[]; others: Described[] }[]> {
    return Promise.all(
      ancestors(dirname(file), this.scene.tree.root).map((dir) => {
        const found = this.#folders.get(dir) ?? this.#find(dir);
        this.#folders.set(dir, found);
        return found;
      }),
    );
  }

  async #find(dir: string): Promise<{ scripted: Described[]; others: Described[] }> {
    const invocations = scriptedAt(STARTS, dir);
    const ofRank = (rank: number): Project[] =>
      invocations
        .filter((each) => each.rank === rank)
        .flatMap((invocation) =>
          setupsOf(invocation).map((setup): Project => {
            const tool = invocation.words[0] === 'vue-tsc' ? 'vue-tsc' : 'tsc';
            return { ...setup, tool, dir: invocation.cwd, invocation };
          }),
        );
    const [checking, building, config] = [ofRank(0), ofRank(1), configAt(dir)];
    if (checking.length > 0) return { scripted: await this.#families(checking), others: [] };
    const hasVue = (): boolean => this.scene.files.some((file) => file.endsWith('.vue') && isInside(dir, file));
    const isPlain = existsSync(config) && !building.some((each) => each.config === config);
    const tool = isPlain && installedAt('vue-tsc', dir) && hasVue() ? 'vue-tsc' : 'tsc';
    const plain: Project[] = isPlain ? [{ config, flags: ['--noEmit'], tool, dir }] : [];
    return { scripted: [], others: await this.#families([...plain, ...building]) };
  }

  /** Some projects and all that they reference. Each tsconfig is checked in the first way that names it. */
  async #families(starts: readonly Project[]): Promise<Described[]> {
    const family = new Map<string, Described>();
    const waiting = [...starts];
    for (const project of waiting) {
      if (family.has(project.config) || !existsSync(project.config)) continue;
      const key = `${project.tool} ${project.config} ${project.flags}`;
      const describing = this.#described.get(key) ?? this.#describe(project);
      this.#described.set(key, describing);
      const described = await describing;
      family.set(project.config, described);
      waiting.push(...described.references.map((config) => ({ ...project, config })));
    }
    return [...family.values()];
  }

  async #describe(project: Project): Promise<Described> {
    try {
      const { files, references } = await this.#list(project);
      return { ...project, files: new Set(files.map((file) => resolve(file))), references: references.map(configAt) };
    } catch (error) {
      return { ...project, files: new Set(), references: [], error };
    }
  }

  async #list(project: Project): Promise<Listing> {
    const { config, flags, tool, dir } = project;
    const { threads, limits } = this.scene;
    const library = libraryOf(project);
    if (library) return threads.describe(library, { config, flags }, tool === 'vue-tsc', limits);
    const tsc = nodeProgram('typescript', 'tsc', dir, limits.env);
    const { stdout } = await run(tsc, ['--showConfig', '--project', config, ...flags], dir, limits);
    const absolute = (path: string): string => resolve(dirname(config), path);
    // A configuration that can't be shown is checked, which tells what is wrong with it.
    const near = (): string[] =>
      this.scene.edits.map(({ file }) => file).filter((file) => isInside(dirname(config), file));
    const { files, references } = shown.safeParse(jsonIn(stdout)).data ?? { files: near(), references: [] };
    return { files: files.map(absolute), references: references.map(({ path }) => absolute(path)) };
  }
}
