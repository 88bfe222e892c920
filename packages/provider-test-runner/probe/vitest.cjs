// Adds a reporter to Vitest's command line.
const { readFileSync, realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { addFlags, startRecord } = require('./record.cjs');
const { modulesOf, prepare, resultsOf } = require('./vitest-results.cjs');

/** Vite may refuse to load a file outside the project, but it leaves a `data:` address to Node. */
const REPORTER = 'data:text/javascript,export%20default%20prebriefReporter';

async function configuredReporters(vitest, api, major) {
  const { test, configFile, configFileDependencies, root } = (vitest.vite ?? vitest.server).config;
  if (major < 5) return test?.reporters;
  // Vitest 5 has replaced them with ours by now, so its configuration is read again.
  if (!configFileDependencies.some((file) => readFileSync(file, 'utf8').includes('reporters')))
    return [];
  return (await api.resolveConfig({ root, config: configFile })).test.reporters;
}

/** A reporter on the command line replaces those of the configuration, so they are brought back. */
async function restoreReporters(vitest, home, major) {
  const part = (name) => import(pathToFileURL(join(home, 'dist', name)).href);
  const api = await part('node.js');
  const builtIn = api.ReportersMap ?? (await part('reporters.js')).ReportersMap;
  const given = [(await configuredReporters(vitest, api, major)) ?? []].flat();
  for (const each of given.length > 0 ? given : ['default']) {
    const [name, options = {}] = [each].flat();
    const load = async () =>
      (await (vitest.import?.(name) ?? vitest.runner.executeId(name))).default;
    const reporter =
      typeof name === 'string' ? new (builtIn[name] ?? (await load()))(options) : name;
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

/** A global setup may hold a port, and browsers, type checkers and shared workers keep old code. */
const canStayLoaded = ({ config }) =>
  [config.globalSetup ?? []].flat().length === 0 &&
  config.isolate !== false &&
  !config.browser?.enabled &&
  !config.typecheck?.enabled &&
  !(config.changed || config.related || config.shard);

exports.watch = () => {
  const { argv } = process;
  if (/^(?:bench|list|init|--help|-h|--version|-v)$/.test(argv[2])) return;
  const manifest = createRequire(realpathSync(argv[1])).resolve('vitest/package.json');
  const major = Number.parseInt(require(manifest).version, 10);
  const hasOwnReporter = argv.some((word) => word.startsWith('--reporter'));
  const record = startRecord('Vitest');
  record.launch.vitest = { home: dirname(manifest), flags: process.execArgv, args: argv.slice(2) };

  globalThis.prebriefReporter = class {
    async onInit(vitest) {
      this.vitest = vitest;
      prepare(vitest);
      record.canSelect = major >= 3 && [vitest, ...vitest.projects].every(canStayLoaded);
      if (!hasOwnReporter) await restoreReporters(vitest, dirname(manifest), major).catch(() => {});
    }

    /** Until Vitest 3. */
    onFinished(files = [], unhandled = []) {
      Object.assign(record, resultsOf(this.vitest, files, unhandled));
      record.modules = modulesOf(this.vitest);
      record.hasEnded = true;
    }

    onTestRunEnd(modules, unhandled, reason) {
      const files = modules.map(({ task }) => task);
      this.onFinished(files, unhandled);
      record.hasEnded = reason !== 'interrupted';
    }
  };
  // `--run` wins over `vitest watch` and the configuration, but not over this flag.
  for (const flag of ['-w', '--watch']) if (argv.includes(flag)) argv.splice(argv.indexOf(flag), 1);
  addFlags(`--reporter=${REPORTER}`);
  if (!argv.includes('--run')) addFlags('--run');
};
