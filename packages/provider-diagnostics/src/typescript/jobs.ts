import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import type { Edit } from '@prebrief/kit/edits';
import { decodeText } from '@prebrief/kit/text';
import { SCRIPT, TSCONFIG } from '../imports.js';
import { type Diagnostic, impossible, type Job, type Place, type Report, type Scene } from '../job.js';
import { chosenTools } from '../options.js';
import { asIn, generatorOf } from '../scripts.js';
import { type Built, builtPackages, rebuild, runStep, withoutOutdated } from './builds.js';
import { compileOnce, withoutEmit } from './command-line.js';
import type { Compiled } from './compiler.js';
import { type Described, libraryOf, Projects, setupsOf } from './projects.js';

/** Beyond this many, reading the earlier texts one by one is slower than a copy. */
const MOST_IN_MEMORY = 40;

/** The packages that were built after the turn edited them, by the report that met them. */
const rebuilt = new WeakMap<Report, Built[]>();

const isManifest = (file: string): boolean => basename(file) === 'package.json';

/** One job for each TypeScript project that the edits can reach. */
export async function typeJobs(scene: Scene): Promise<Job[]> {
  const tools = chosenTools(scene.options);
  const typed = scene.edits.filter(({ file }) => SCRIPT.test(file) || file.endsWith('.json'));
  const isWanted = tools.includes('tsc') || tools.includes('vue-tsc');
  if (!isWanted || typed.length === 0 || !scene.files.some((file) => TSCONFIG.test(file))) return [];

  const projects = new Projects(scene);
  const affected = new Set<Described>();
  const changed = typed.map(({ file }) => file);
  for (const file of scene.imports.reach(changed, scene.files, scene.tree)) {
    for (const project of await projects.listing(file)) affected.add(project);
  }
  for (const file of changed) {
    if ((await projects.listing(file)).length > 0) continue;
    // These are listed nowhere.
    const mayMatter = isManifest(file) || TSCONFIG.test(file) || (SCRIPT.test(file) && !existsSync(file));
    for (const project of await projects.nearest(file)) {
      if (mayMatter || (project.error && SCRIPT.test(file))) affected.add(project);
    }
  }
  const known = await projects.known();
  for (const { config } of affected) {
    for (const other of known) if (other.references.includes(config) && other.files.size > 0) affected.add(other);
  }
  return [...affected]
    .filter(({ files, references }) => files.size > 0 || references.length === 0)
    .filter(({ tool }) => tools.includes(tool) || tools.includes('tsc'))
    .map((project) => jobOf(project, known, typed, scene));
}

function jobOf(project: Described, known: readonly Described[], edits: readonly Edit[], scene: Scene): Job {
  const { tool, config, invocation } = project;
  const { threads, tree } = scene;
  const head = {
    tool,
    kinds: ['types'] as const,
    key: JSON.stringify([tool, config, project.flags]),
    edits,
    editedConfig: edits.find(({ file }) => TSCONFIG.test(file))?.file,
  };
  if (project.error) return impossible(head, project.error);
  const library = tool === 'tsc' ? libraryOf(project) : undefined;
  const generator = invocation && generatorOf(invocation);
  const family = new Set([config]);
  for (const each of family) {
    for (const reference of known.find((other) => other.config === each)?.references ?? []) family.add(reference);
  }
  const counts = ({ rule, message }: Diagnostic): boolean =>
    // A project without files has no errors; and plain tsc can't read components, so it misses no module there.
    rule !== 'TS18003' &&
    !(!invocation && tool === 'tsc' && rule === 'TS2307' && /\.(?:vue|svelte|astro)'/.test(message));

  const compile = async (place: Place): Promise<Compiled & Report> => {
    const script = invocation && setupsOf(asIn(place, invocation));
    const given = (script?.find((each) => each.config === config) ?? project).flags;
    const flags = given.map((word) => (isAbsolute(word) ? place.pathOf(word) : word));
    if (!library) return compileOnce(project, flags, place);
    const shown = ['tsc --project', basename(config), ...withoutEmit(flags)].join(' ');
    place.limits.onRun?.(`${shown} (warm)`, dirname(config));
    const { found, loaded } = await threads.check(
      library,
      { config: place.pathOf(config), flags },
      new Map(),
      place.limits,
    );
    const inTree = ({ file, message, hides, ...rest }: Diagnostic): Diagnostic => ({
      ...rest,
      file: place.inTree(file),
      message: place.inTree(message),
      hides: hides && place.inTree(hides),
    });
    return { found: found.map(inTree), loaded: loaded.map(place.inTree) };
  };

  return {
    ...head,
    async find(place, now) {
      if (!existsSync(place.pathOf(config))) return { found: [] };
      await rebuild((now && rebuilt.get(now)) ?? [], place, tree.root);
      const compiled = generator
        ? await place.aside((copy) => runStep(generator, invocation.home, copy).then(() => compile(copy)))
        : await compile(place);
      const whole = { found: compiled.found.filter(counts), gap: compiled.gap };
      if (place.content === 'earlier') return whole;
      const packages = builtPackages(compiled, [...family].map(dirname), scene);
      const report = withoutOutdated(whole, packages, scene);
      rebuilt.set(
        report,
        packages.filter(({ state, edited }) => state === 'fresh' && edited.length > 0),
      );
      return report;
    },
    // Only the text of sources can be undone in memory: the rest decides how modules are found.
    async recall(limits, now) {
      const isText = ({ file }: Edit): boolean => SCRIPT.test(file) && existsSync(file);
      const undone = tree.edits.filter(({ file }) => SCRIPT.test(file) || file.endsWith('.json'));
      if (!library || !now || generator || rebuilt.get(now)?.length) return undefined;
      if (undone.length > MOST_IN_MEMORY || !undone.every(isText)) return undefined;
      const overlay = new Map<string, string | undefined>();
      for (const { file, before } of undone)
        overlay.set(file, await before().then((bytes) => bytes && decodeText(bytes)));
      const { found } = await threads.check(library, { config, flags: project.flags }, overlay, limits);
      return { found: found.filter(counts) };
    },
  };
}
