import type { Plugin } from 'esbuild';
import * as shell from '../../packages/kit/src/shell/index.js';

/**
 * These modules of Node take milliseconds to load, so a bundle loads them when it first calls one
 * of their functions.
 */
export const lateModules: Plugin = {
  name: 'late-modules',
  setup(build) {
    build.onResolve({ filter: /^node:(crypto|http|fs\/promises)$/ }, ({ path, namespace, kind }) =>
      namespace === 'late' || kind !== 'import-statement' ? undefined : { path, namespace: 'late' },
    );
    build.onLoad({ filter: /./, namespace: 'late' }, async ({ path }) => {
      const exports = Object.entries(await import(path)).map(([name, value]) => {
        if (name === 'default') return 'export default /* @__PURE__ */ load();';
        return typeof value === 'function' && /^[a-z]/.test(name)
          ? `export const ${name} = (...args) => load().${name}(...args);`
          : `export const ${name} = /* @__PURE__ */ member('${name}');`;
      });
      const helpers = `const load = () => require('${path}'), member = (name) => load()[name];`;
      return { contents: [helpers, ...exports].join('\n') };
    });
  },
};

/**
 * Few settings need the shell's parser, and it would add a fifth to the bundle that every project's
 * first event loads. So the CLI has it in `shell.bundle.cjs`, which is loaded at the first call.
 */
export const lateShell: Plugin = {
  name: 'late-shell',
  setup(build) {
    build.onResolve({ filter: /^@prebrief\/kit\/shell$/ }, ({ path, importer }) =>
      importer.endsWith('shell.bundle.ts') ? undefined : { path, namespace: 'late-shell' },
    );
    build.onResolve({ filter: /\.cjs$/, namespace: 'late-shell' }, () => ({ external: true }));
    build.onLoad({ filter: /./, namespace: 'late-shell' }, () => {
      const helper = "let shell; const load = () => (shell ??= require('./shell.bundle.cjs'));";
      const exports = Object.keys(shell).map(
        (name) => `export const ${name} = (...args) => load().${name}(...args);`,
      );
      return { contents: [helper, ...exports].join('\n') };
    });
  },
};

/** Only outside providers have their version range checked, so semver is set up at its first call. */
export const lateSemver: Plugin = {
  name: 'late-semver',
  setup(build) {
    build.onResolve({ filter: /^semver\/functions\// }, ({ path, kind, resolveDir }) =>
      kind === 'import-statement'
        ? { path, namespace: 'late-semver', pluginData: resolveDir }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'late-semver' }, ({ path, pluginData }) => ({
      contents: `export default (...args) => require('${path}')(...args);`,
      resolveDir: pluginData,
    }));
  },
};
