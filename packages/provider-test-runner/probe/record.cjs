// What the probe writes down. src/javascript/probe.ts has the types, and reads it.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { ancestry } = require('./ancestry.cjs');

const newName = (kind) => `${kind}-${process.pid}-${process.hrtime.bigint()}`;

function save(name, value) {
  try {
    writeFileSync(join(__dirname, `${name}.json`), JSON.stringify(value));
  } catch {
    // A process has outlived the run and its folder.
  }
}

/**
 * Notes the package script that a process with these variables belongs to. The manifest's text is
 * kept too, because a run without the edits may have another than the user's tree.
 */
function noteScript(env, more) {
  const { npm_lifecycle_event: name, npm_package_json: manifest, npm_execpath: manager } = env;
  const file = manifest ?? 'package.json';
  const text = name && existsSync(file) ? readFileSync(file, 'utf8') : '';
  save(newName('note'), { name, manifest, manager, text, ...more });
}

/** Adds flags to this program's own arguments, and not to those that it passes on after `--`. */
function addFlags(...flags) {
  const { argv } = process;
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...flags);
}

/**
 * From here on, a new process is a worker or belongs to a test. A runner that a test starts is not
 * the project's.
 */
function leaveTestsAlone() {
  const { env } = process;
  env.PREBRIEF_RUNNER = String(process.pid);
  env.NODE_OPTIONS =
    env.NODE_OPTIONS?.split(join(__dirname, 'preload.cjs')).join(join(__dirname, 'worker.cjs')) ??
    '';
  env.PATH = env.PATH?.split(`${join(__dirname, 'bin')}:`).join('') ?? '';
  require('./worker.cjs');
}

/** The caller fills the record, and sets `hasEnded` when the runner has come to its end. */
function startRecord(runner) {
  const name = newName('runner');
  const launch = {
    node: process.execPath,
    args: [...process.execArgv, ...process.argv.slice(1)],
    env: { ...process.env },
  };
  const record = {
    runner,
    dir: process.cwd(),
    launch,
    processes: ancestry(),
    passed: [],
    skipped: [],
    failures: [],
  };
  leaveTestsAlone();
  // If a signal ends the process, this is all that remains.
  save(name, record);
  process.on('exit', (code) => {
    const hasFailed = Boolean(record.hasFailed || code || record.failures.length);
    save(name, { ...record, hasFailed, ms: process.uptime() * 1000 });
  });
  return record;
}

module.exports = { addFlags, leaveTestsAlone, noteScript, save, startRecord };
