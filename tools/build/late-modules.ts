import type { Plugin } from 'esbuild';

/** These modules of Node take milliseconds to load, so a bundle loads them when it first calls one of their functions. */
export const lateModules: Plugin = {
  name: 'late-modules',
  setup(build) {
    build.onResolve({ filter: /^node:(crypto|http)$/ }, ({ path, namespace, kind }) =>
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
