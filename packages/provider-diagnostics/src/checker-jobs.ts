import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Edit } from '@prebrief/kit/edits';
import { ancestors, isInside, relativePath } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import { type Arguments, covers, isGlob, splitArguments } from './arguments.js';
import { type Checker, configuredAt, scriptedAt } from './checker.js';
import type { Job, Scene } from './job.js';
import { findingsOf, run } from './program.js';
import { asIn, type Invocation } from './scripts.js';

/** Beyond this many files, one whole run is cheaper than naming them. */
const MOST_NAMED = 300;
const WARNINGS_FAIL = /--max-warnings[= ]0\b|--error-on-warnings|--deny-warnings|--warnings\b/;

interface Group {
  invocation: Invocation;
  /** The edited files, and the others that are linted with them. */
  files: Set<string>;
  editedConfig?: string;
}

function argumentsOf(checker: Checker, { words, cwd }: Invocation): Arguments & { started: string } {
  const started = words.join(' ').match(checker.starts)?.[0] ?? '';
  return { started, ...splitArguments(words.slice(started.split(' ').length), cwd, checker) };
}

/** A folder's scripts for a tool, without those that only hold the flags for another. */
function mostFitting(checker: Checker, dir: string): Invocation[] {
  const all = scriptedAt(checker, dir);
  const hasTargets = (each: Invocation): boolean => argumentsOf(checker, each).targets.length > 0;
  const isBase = (each: Invocation): boolean =>
    !hasTargets(each) &&
    all.some(
      (other) =>
        hasTargets(other) && each.words.every((word, index) => other.words[index] === word) && other.rank <= each.rank,
    );
  return all.filter((each) => each.rank === all[0]?.rank && !isBase(each));
}

/** One job for each way in which the project runs a tool over the edited files. */
export async function checkerJobs(checker: Checker, scene: Scene): Promise<Job[]> {
  const { tree, edits, thorough } = scene;
  const ways = new Ways(checker, scene);
  const groups = new Map<string, Group>();
  const add = (invocation: Invocation | undefined, file: string): Group | undefined => {
    if (!invocation) return undefined;
    const key = JSON.stringify([invocation.cwd, invocation.words, invocation.env]);
    const group = groups.get(key) ?? { invocation, files: new Set() };
    groups.set(key, group);
    group.files.add(file);
    return group;
  };

  const isSource = (file: string): boolean =>
    checker.sources.test(file) || (thorough && checker.rareSources?.test(file) === true);
  const sources = edits.map(({ file }) => file).filter(isSource);
  for (const file of sources) add(ways.forFile(file), file);
  const reached = thorough && checker.reach === 'importers' && sources.length > 0;
  const importers = reached ? scene.imports.reach(sources, scene.files, tree).filter(isSource) : [];
  for (const file of importers) add(ways.forFile(file), file);
  for (const edit of edits) {
    for (const invocation of await ways.configuredBy(edit)) {
      const group = add(invocation, edit.file);
      if (group) group.editedConfig = edit.file;
    }
  }
  return [...groups].map(([key, group]) => jobOf(checker, key, group, scene));
}

/** The project's ways to run one tool. */
class Ways {
  readonly #folders = new Map<string, { scripted: Invocation[]; configured?: string }>();

  constructor(
    private readonly checker: Checker,
    private readonly scene: Scene,
  ) {}

  /** A script that covers the file; else the tool alone, unless the project's scripts leave the file out. */
  forFile(file: string): Invocation | undefined {
    const { checker } = this;
    const { scripted, configured } = this.#at(dirname(file));
    const isWhole = checker.reach === 'project';
    const covering = scripted.find((each) => {
      const { targets } = argumentsOf(checker, each);
      const places = targets.length > 0 ? targets : ['.'];
      // A script further up that names no part of this project is about another one.
      const isOwn = (target: string): boolean =>
        !isWhole || isInside(configured ?? each.cwd, resolve(each.cwd, target));
      return places.some((target) => covers(target, each.cwd, file) && isOwn(target));
    });
    if (covering) return covering;
    const own = scripted.find(({ cwd }) => isInside(configured ?? cwd, cwd));
    if (own) return isWhole ? own : undefined;
    return configured ? { home: configured, script: '', rank: 0, cwd: configured, env: {}, words: [] } : undefined;
  }

  /** The runs whose verdict on any file this edit can change. */
  async configuredBy(edit: Edit): Promise<Invocation[]> {
    const { configs, mentions = {}, settings = [], name } = this.checker;
    const [dir, base] = [dirname(edit.file), basename(edit.file)];
    const { scripted } = this.#at(dir);
    const naming = scripted.filter((each) =>
      argumentsOf(this.checker, each).flags.some((flag) => resolve(each.cwd, flag.replace(/^-.*=/, '')) === edit.file),
    );
    if (base === 'package.json' && this.checker.reach === 'importers') {
      if (!(await changesMention(edit, name))) return [];
    } else if (![...configs, ...settings, ...Object.keys(mentions)].includes(base)) return naming;
    const own = scripted.filter(({ script, home }) => script === scripted[0]?.script && home === scripted[0].home);
    return [...own, this.forFile(join(dir, 'any')) ?? []].flat();
  }

  #at(dir: string): { scripted: Invocation[]; configured?: string } {
    const known = this.#folders.get(dir);
    if (known) return known;
    const { checker, scene } = this;
    const { root, projectDir } = scene.tree;
    const above = ancestors(dir, root)[1];
    const named = scene.options.tools.includes(checker.name) && !checker.rootOf ? projectDir : undefined;
    const found = {
      scripted: [...mostFitting(checker, dir), ...(above ? this.#at(above).scripted : [])],
      configured: configuredAt(checker, dir, root) ?? named,
    };
    this.#folders.set(dir, found);
    return found;
  }
}

/** Most edits of a package.json are about other packages. */
async function changesMention(edit: Edit, tool: string): Promise<boolean> {
  const part = (text: string): string =>
    text.includes(`"${tool}Config"`) ? text : String(text.match(new RegExp(`.*${tool}[^,\\r\\n]*`, 'g')));
  const before = await edit.before().catch(() => undefined);
  return part(String(before ?? '')) !== part(readText(edit.file));
}

function jobOf(checker: Checker, key: string, { invocation, files, editedConfig }: Group, scene: Scene): Job {
  const { tree } = scene;
  const dir = invocation.cwd;
  const isWhole = checker.reach === 'project' || editedConfig !== undefined || files.size > MOST_NAMED;
  const own = scene.edits.filter(({ file }) => files.has(file));
  // The prefix keeps a name such as `--fix.js` from being read as an option.
  const named = (file: string): string => `./${relativePath(dir, file)}`;
  return {
    tool: checker.name,
    kinds: checker.kinds,
    key: JSON.stringify([checker.name, key, isWhole || [...files]]),
    // A run that only has importers answers for the edits that led to them.
    edits: own.length > 0 ? own : scene.edits.filter(({ file }) => checker.sources.test(file)),
    editedConfig,
    async find(place) {
      const script = asIn(place, invocation);
      const env = { ...place.limits.env, ...script.env };
      const { started, flags, targets: given } = argumentsOf(checker, script);
      const select = (file: string): string | undefined => {
        const isNamed = given.some((target) =>
          isGlob(target) ? covers(target, dir, file) : resolve(dir, target) === file,
        );
        return isNamed || !checker.select ? file : checker.select(file, flags, dir, env);
      };
      const expand = (target: string): string[] =>
        isGlob(target)
          ? [...new Set([...scene.files, ...files])].filter((file) => covers(target, dir, file))
          : [resolve(dir, target)];
      const exists = (file: string): boolean => existsSync(place.pathOf(file));
      const paths = isWhole ? given.flatMap(expand) : [...files].filter(exists).flatMap((file) => select(file) ?? []);
      const targets = [...new Set(paths)].filter(exists).map(named);
      if (!exists(dir) || (targets.length === 0 && (!isWhole || given.length > 0))) return { found: [], idle: true };

      const program = checker.program(dir, tree, env);
      const report = await checker.check({
        started,
        flags,
        targets,
        dir,
        edited: own.map(({ file }) => file),
        place,
        tree,
        exec: (args, { env: more, place: at = place } = {}) =>
          run(program, args, at.pathOf(dir), { ...at.limits, env: { ...env, ...more } }),
        read: (output, found) => findingsOf(output, found, place),
      });
      if (!WARNINGS_FAIL.test(script.words.join(' '))) return report;
      return { ...report, found: report.found.map((each) => ({ ...each, severity: 'error' })) };
    },
  };
}
