// Lists the processes from this one up to Prebrief. src/javascript/surroundings.ts reads the list
// after the run.
const { readFileSync } = require('node:fs');
const { basename } = require('node:path');
const { starter } = require('./given.json');

/** Programs that run one command, or one script in each package, and end as it does. */
const LAUNCHER =
  /^(?:p?np[mx]|yarn(?:pkg)?|bunx?|corepack|turbo|nx|run-executor|c8|nyc|cross-env|dotenvx?|env-cmd|tsx|_?mocha|react-scripts|craco)$/;

/** `/x/npm-cli.js` is `npm`, and `yarn-4.1.0.cjs` is `yarn`. */
const nameOf = (path) => basename(path).replace(/(?:-cli|-[\d.]+)?\.(?:[cm]?js|exe)$/, '');

/** A script with a name such as `cli.mjs` goes by the name of its package. */
function programOf([first = '', ...rest]) {
  if (nameOf(first) !== 'node') return nameOf(first);
  const script = rest.find((word) => word.includes('/') && !word.startsWith('-')) ?? '';
  const isGeneral = /^(?:cli|index|main|bin|test|fork)$/.test(nameOf(script));
  return (isGeneral && /.*node_modules\/([^/]+)/.exec(script)?.[1]) || nameOf(script);
}

function describe(pid, args, program = programOf(args)) {
  return { pid, args, program, isLauncher: LAUNCHER.test(program) };
}

/** This process as it was started, before the probe has added any flag. */
const own = describe(
  process.pid,
  ['node', ...process.execArgv, ...process.argv.slice(1)],
  programOf(process.argv),
);

/** The id of a process's parent, then a space, then its arguments. */
function rowOf(pid) {
  if (process.platform === 'linux') {
    const [, parent] = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
    return `${parent} ${readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ')}`;
  }
  const args = ['-wwo', 'ppid=,command=', '-p', String(pid)];
  const row = require('node:child_process').execFileSync('/bin/ps', args);
  return String(row).replaceAll('\\012', '\n');
}

function ancestry() {
  const processes = [own];
  try {
    for (let pid = process.ppid; pid && pid !== starter; ) {
      // Neither `ps` nor a program that has set its own title shows where an argument ends.
      const [parent, ...args] = rowOf(pid).trim().split(' ');
      processes.push(describe(pid, args));
      pid = Number(parent);
    }
  } catch {
    // A process that can't be seen counts as an unknown program.
    processes.push(describe(0, []));
  }
  return processes;
}

module.exports = { ancestry, own };
