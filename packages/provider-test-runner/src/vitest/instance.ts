import { pathToFileURL } from 'node:url';
import { worktreesBelow } from '@prebrief/kit/git';
import { slashed } from '@prebrief/kit/paths';
import picomatch from 'picomatch';
import type * as VitestApi from 'vitest/node';
import { isOutside } from '../paths.js';
import { readVitestRun } from '../reports/vitest.js';
import type { Selection } from '../runners/runner.js';
import { readLayout } from './layout.js';
import type { Reply } from './messages.js';
import { ModuleGraph } from './module-graph.js';
import { keepFromWriting } from './read-only.js';

interface Instance {
  run(changed: Selection): Promise<Reply>;
  close(): Promise<void>;
}

const configFilesOf = ({ vite }: Pick<VitestApi.Vitest, 'vite'>): string[] => vite.config.configFileDependencies;

/** Loads the Vitest at `path` into this process, as its command line would with `args`. */
export async function loadVitest(path: string, args: readonly string[]): Promise<Instance> {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const api: typeof VitestApi = await import(pathToFileURL(path).href);
  const { filter, options } = api.parseCLI(['vitest', 'run', ...args]);
  const quiet = { watch: false, api: false, ui: false, bail: 0, reporters: [{}], coverage: { enabled: false } };
  const vitest = await api.createVitest('test', { ...options, ...quiet });
  keepFromWriting(vitest);
  await (vitest.standalone ?? vitest.init).call(vitest);

  const roots = [...new Set([vitest, ...vitest.projects].map(({ config }) => config.root))];
  const configFiles = [vitest, ...vitest.projects].flatMap(configFilesOf);
  const layout = await readLayout(roots, configFiles);
  const graph = new ModuleGraph(vitest);
  // A global setup runs once and may hold a port; browsers, type checkers and shared workers keep old code.
  const reusable = [vitest, ...vitest.projects].every(
    ({ config }) =>
      [config.globalSetup].flat().length === 0 &&
      config.isolate !== false &&
      !config.browser?.enabled &&
      !config.typecheck?.enabled,
  );

  return {
    close: () => vitest.close(),
    async run(changed) {
      if (graph.lostFile() || layout !== (await readLayout(roots, configFiles))) return { kind: 'stale' };
      const files = changed === 'all' ? [] : changed.map(slashed);
      graph.refresh(files);
      vitest.clearSpecificationsCache();
      // Vitest 3 keeps its list of test files even then.
      for (const project of vitest.projects) Object.assign(project, { testFilesList: null });
      const worktrees = worktreesBelow(process.cwd());
      const all = (await vitest.globTestSpecifications(filter)).filter(({ moduleId }) =>
        isOutside(worktrees, moduleId),
      );
      const related = await relatedTests(vitest, graph, all, files);
      const selected = changed === 'all' ? all : related;

      vitest.state.filesMap.clear();
      vitest.state.clearErrors();
      if (selected.length > 0) await vitest.runTestSpecifications(selected);
      const unhandled = vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : vitest.state.getUnhandledErrors();
      const report = readVitestRun(vitest.state.getFiles(), unhandled);
      if (changed === 'all' && all.length === 0 && !vitest.config.passWithNoTests) {
        report.failures.push({ error: 'No test files found.', trace: 'No test files found.' });
      }
      return { kind: 'report', report, reusable };
    },
  };
}

async function relatedTests(
  vitest: VitestApi.Vitest,
  graph: ModuleGraph,
  all: readonly VitestApi.TestSpecification[],
  changed: readonly string[],
): Promise<VitestApi.TestSpecification[]> {
  const isTrigger = picomatch(vitest.config.forceRerunTriggers);
  const forced = changed.some((file) => isTrigger(file));
  const byProject = vitest.projects.map(async (project) => {
    const tests = all.filter((test) => test.project === project);
    const setup = [project.config.setupFiles, project.config.globalSetup].flat();
    const affected = await graph.affected(project, [...setup, ...tests.map(({ moduleId }) => moduleId)], changed);
    const shared = [...setup, ...configFilesOf(vitest), ...configFilesOf(project)];
    if (forced || shared.some((file) => affected.has(file))) return tests;
    return tests.filter(({ moduleId }) => affected.has(moduleId));
  });
  return (await Promise.all(byProject)).flat();
}
