import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Plugin, transform } from 'esbuild';

/** `import text from './file.ts?raw'` gives that file compiled to JavaScript, as a string. */
export const moduleAsText: Plugin = {
  name: 'module-as-text',
  setup(build) {
    build.onResolve({ filter: /\.ts\?raw$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace('?raw', '')),
      namespace: 'text',
    }));
    build.onLoad({ filter: /./, namespace: 'text' }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, 'utf8'), { loader: 'ts', target: 'es2022' });
      return { contents: code, loader: 'text' };
    });
  },
};
