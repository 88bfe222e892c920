// Looks at the processes between a runner and the test command, to see whether they have other steps.
const { existsSync, readFileSync } = require('node:fs');
const { basename, join } = require('node:path');

/** Programs that run one command, or one script in each package, and end as it does. */
const LAUNCHER =
  /^(?:p?np[mx]|yarn(?:pkg)?|bunx?|corepack|turbo|nx|run-executor|c8|nyc|cross-env|dotenvx?|env-cmd|tsx|_?mocha|react-scripts|craco)$/;
/** The arguments with which a package manager visits several packages or scripts. */
const SEVERAL = /^(?:-r|-F|--recursive|--filter.*|--workspaces|workspaces|recursive|\/.+\/)$/;

/** `/x/npm-cli.js` is `npm`, and `yarn-4.1.0.cjs` is `yarn`. */
const nameOf = (path) => basename(path).replace(/(?:-cli|-[\d.]+)?\.(?:[cm]?js|exe)$/, '');

/** A script with a name such as `cli.mjs` goes by the name of its package. */
function programOf([first = '', ...rest]) {
  if (nameOf(first) !== 'node') return nameOf(first);
  const script = rest.find((word) => word.includes('/') && !word.startsWith('-')) ?? '';
  const isGeneral = /^(?:cli|index|main|bin|test|fork)$/.test(nameOf(script));
  return (isGeneral && /.*node_modules\/([^/]+)/.exec(script)?.[1]) || nameOf(script);
}

function processOf(pid) {
  if (process.platform === 'linux') {
    const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
    return { parent: Number(parent), line: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/\0/g, ' ').trim() };
  }
  const row = require('node:child_process').execFileSync('/bin/ps', ['-wwo', 'ppid=,command=', '-p', String(pid)]);
  return {
    parent: Number.parseInt(row, 10),
    line: String(row)
      .replace(/^\s*\d+ /, '')
      .replace(/\\012/g, '\n')
      .trim(),
  };
}

/** Which step of a shell line has started `child`: the first of those whose words fit it best. */
function placeIn(line, child) {
  const steps = line.split(/&&|\|\||[;\n]|\s[&|]\s/).filter((step) => step.trim());
  const given = new Set(child.split(/\s+/).map(nameOf));
  const fits = steps.map((step) => {
    const words = step.split(/\s+/).filter((word) => /^[\w:./@-]+$/.test(word));
    return words.reduce((sum, word) => sum + (given.has(nameOf(word)) ? 1 : -1), 0);
  });
  const best = Math.max(...fits);
  return {
    hasEarlier: steps.length > 1,
    hasLater: steps.length > 1 && (best <= 0 || fits.indexOf(best) < steps.length - 1),
  };
}

/** The steps around the package script that this process belongs to. Nested scripts inherit the answer. */
function noteScript() {
  const { npm_package_json: manifest = 'package.json', npm_lifecycle_event: name, npm_execpath = '' } = process.env;
  if (!name || !existsSync(manifest)) return;
  const { scripts = {} } = JSON.parse(readFileSync(manifest, 'utf8').trim());
  const isPre = name.startsWith('pre') && scripts[name.slice(3)];
  // Yarn 2 and later have a shell of their own, which is no process.
  const hasOwnShell = /xfs-\w+/.test(npm_execpath);
  const place = hasOwnShell ? placeIn(scripts[name] ?? '', [...process.execArgv, ...process.argv].join(' ')) : {};
  if (place.hasEarlier || scripts[`pre${name}`]) process.env.PREBRIEF_EARLIER_STEP = '1';
  if (place.hasLater || isPre || scripts[`post${name}`]) process.env.PREBRIEF_LATER_STEP = '1';
}

/**
 * `hasLater` means that a failure here may keep another step from running, and `hasEarlier` that another step may have
 * prepared this one. Whatever is unknown counts as both.
 */
function surroundings() {
  const found = { pids: [process.pid], hasEarlier: false, hasLater: false };
  try {
    noteScript();
    found.hasEarlier = Boolean(process.env.PREBRIEF_EARLIER_STEP);
    found.hasLater = Boolean(process.env.PREBRIEF_LATER_STEP);
    let child = ['node', ...process.execArgv, ...process.argv.slice(1)].join(' ');
    // The walk ends at the command's own shell, or at Prebrief if that shell has made way for its last step.
    for (let pid = process.ppid; pid !== require('./given.json').starter; ) {
      const { parent, line } = processOf(pid);
      const place = placeUnder(pid, line, child);
      found.pids.push(pid);
      found.hasEarlier ||= place.hasEarlier;
      found.hasLater ||= place.hasLater;
      if (/^\S*sh -c exec 2>&1\n/.test(line)) break;
      child = line;
      pid = parent;
    }
    return found;
  } catch {
    return { ...found, hasEarlier: true, hasLater: true };
  }
}

function placeUnder(pid, line, child) {
  const script = /^\S*sh (?:--?\w+ )*-c (?:exec 2>&1\n)?(.*)/s.exec(line)?.[1];
  if (script) return placeIn(script, child);
  const words = line.split(' ');
  const program = programOf(words);
  if (!LAUNCHER.test(program)) return { hasEarlier: true, hasLater: true };
  const isMarked = (each) => existsSync(join(__dirname, `goes-on-${each}`));
  if (program === 'turbo') return { hasEarlier: true, hasLater: !isMarked('turbo') };
  // Nx goes on by itself, and says which tasks it has left out.
  if (/^(?:nx|run-executor)$/.test(program)) return { hasEarlier: true, hasLater: false };
  const mayStop = /^(?:pnpm|yarn|bun)/.test(program) && words.some((word) => SEVERAL.test(word));
  return { hasEarlier: false, hasLater: mayStop && !isMarked(pid) };
}

module.exports = { LAUNCHER, noteScript, programOf, surroundings };
