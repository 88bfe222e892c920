// Every Node process of a test command loads this file first. It only looks at which program is
// starting. These files are plain JavaScript, because they are copied as they are and run in the
// project's own Node.
const Module = require('node:module');
const { isMainThread } = require('node:worker_threads');
const { own } = require('./ancestry.cjs');
const { leaveTestsAlone, noteScript } = require('./record.cjs');

/**
 * Jest and Mocha are known by the modules that they load, since other programs start them in their
 * own process.
 */
function watchModules() {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request === '@jest/core') return require('./jest.cjs').watchCore(loaded);
    if (request === 'jest-config') return require('./jest.cjs').watchConfig(loaded);
    if (request.includes('run-helpers') && loaded?.runMocha)
      return require('./mocha.cjs').watch(loaded);
    return loaded;
  };
}

function watch() {
  const { program, isLauncher } = own;
  const goesOn = isLauncher && require('./launchers.cjs').watch(program);
  noteScript(process.env, { pid: process.pid, goesOn });
  if (process.execArgv.includes('--test')) require('./node-test.cjs').watch();
  else if (program === 'vitest') require('./vitest.cjs').watch();
  else if (program === 'ava') require('./ava.cjs').watch();
  else if (/^(?:tape?|uvu|jasmine|playwright)$/.test(program)) leaveTestsAlone();
  else watchModules();
}

try {
  if (isMainThread) watch();
} catch {
  // The command must run as it would without us. Its exit code still gives a verdict.
}
