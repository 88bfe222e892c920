// Watches a package manager, or another program that stands between the command and its runners.
const { ChildProcess } = require('node:child_process');
const { readFileSync, realpathSync } = require('node:fs');
const { join } = require('node:path');
const { preloads } = require('./given.json');
const { addFlags, noteScript, save } = require('./record.cjs');

/**
 * Lets the other packages run after one has failed, and says whether they all will. The exit code
 * stays the same.
 */
function keepGoing(program) {
  const { argv } = process;
  const has = (pattern) => argv.slice(2).some((word) => pattern.test(word));
  if (program === 'pnpm') {
    // A pnpm that runs a single script would exit with 0 if it inherited this.
    if (process.env.PREBRIEF_NO_BAIL) delete process.env.npm_config_bail;
    if (!has(/^(?:-r|-F|--recursive|--filter.*)$/) || has(/^(?:--bail|i|install|add|\/.+\/)$/))
      return false;
    argv.splice(2, 0, '--no-bail');
    process.env.PREBRIEF_NO_BAIL = '1';
    return true;
  }
  const isParallel = argv.includes('foreach') && has(/^(?:-\w*p\w*|--parallel)$/);
  if (program === 'yarn' && isParallel && !has(/^(?:-\w*[tj]\w*|--topological.*|--jobs.*)$/)) {
    // With a single job, which is its choice on a small machine, Yarn stops at the first failure.
    if (require('node:os').availableParallelism() < 4)
      argv.splice(argv.indexOf('foreach') + 1, 0, '--jobs=2');
    return true;
  }
  if (program === 'turbo' && has(/^run$|test/) && !has(/^--continue/)) {
    const { version } = JSON.parse(
      readFileSync(join(realpathSync(argv[1]), '../../package.json'), 'utf8'),
    );
    if (version.localeCompare('2.5', 'en', { numeric: true }) < 0) return false;
    // A plain `--continue` would run tests on what a failed build has left, and cache their result.
    addFlags('--continue=dependencies-successful');
    const waitsForTests = /"dependsOn"[^\]]*["^#]test/.test(readFileSync('turbo.json', 'utf8'));
    return !waitsForTests;
  }
  return false;
}

/**
 * An `.npmrc`, `cross-env` or a script may replace NODE_OPTIONS. The `node` in `bin` mends that for
 * a script.
 */
function withProbe(pairs) {
  return pairs.map((pair) => {
    if (pair.startsWith('PATH='))
      return `PATH=${join(__dirname, 'bin')}:${pair.slice('PATH='.length)}`;
    return pair.startsWith('NODE_OPTIONS=') && !pair.includes(__dirname)
      ? `${pair} ${preloads}`
      : pair;
  });
}

/** Says whether the program goes on after a package has failed. */
exports.watch = (program) => {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    if (process.env.PREBRIEF_RUNNER === String(process.pid)) return spawn.call(this, options);
    noteScript(options.env ?? {});
    this.once('exit', (code) => {
      if (code === 0 || !/^(?:p?npm|yarn)/.test(program) || options.file === 'git') return;
      save(`script-${this.pid}`, {
        pid: this.pid,
        dir: options.cwd ?? process.cwd(),
        line: options.args.at(-1),
      });
    });
    return spawn.call(this, { ...options, envPairs: withProbe(options.envPairs ?? []) });
  };
  try {
    return keepGoing(program);
  } catch {
    // The program itself reports a file that it can't read.
    return false;
  }
};
