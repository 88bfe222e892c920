import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

import { basename, join, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin, transform } from 'esbuild';
import { constants } from './constants.js';
import { forNode } from './for-node.js';
import { lateModules, lateSemver, lateShell } from './late-modules.js';
import { licences } from './licences.js';
import { exportedSources, root, type WorkspacePackage } from './workspace.js';

const common = {
  absWorkingDir: root,
  ...forNode,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  sourcemap: 'linked',
  sourcesContent: false,
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

const commonJs = {
  ...common,
  format: 'cjs',
  minifyIdentifiers: true,
  define: { 'import.meta.url': '__fileUrl' },
  inject: [join(root, 'tools/build/file-url.ts')],
  outExtension: { '.js': '.cjs' },
} satisfies BuildOptions;

/** Bundled CommonJS libraries still `require` Node's own modules. */
const REQUIRE =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";

/**
 * Nearly every project's first event loads both git providers. So each has the kit's git code in
 * `git.bundle.cjs`, and since the two files are equal, a process loads only one of them.
 */
const SHARE_GIT = ['provider-git-branch', 'provider-git-uncommitted-changes'];
const GIT_PART = { in: join(root, 'packages/kit/src/git/index.ts'), out: 'git.bundle' };
const gitApart: Plugin = {
  name: 'git-apart',
  setup(plugin) {
    const part = { path: './git.bundle.cjs', external: true };
    plugin.onResolve({ filter: /^@prebrief\/kit\/git$/ }, () => part);
  },
};

/**
 * Bundles a package with all that it imports, except its `dependencies`.
 *
 * - Its `exports` and `src/*.entry.ts` become ES modules.
 * - `src/*.bin.ts` become CommonJS, which starts faster.
 * - `src/*.bundle.ts`, and an export with the condition `prebrief`, become `*.bundle.cjs`, which is
 *   loaded through the code cache.
 */
export async function bundle(each: WorkspacePackage, outdir: string): Promise<void> {
  const { dir, folder, dependencies } = each;
  const external = Object.keys(dependencies);
  const sharesGit = SHARE_GIT.includes(folder);
  const sources = (pattern: RegExp): string[] =>
    readdirSync(join(dir, 'src')).flatMap((file) =>
      pattern.test(file) ? join(dir, 'src', file) : [],
    );
  rmSync(outdir, { recursive: true, force: true });
  const results = await Promise.all([
    build({
      ...common,
      entryPoints: [...exportedSources(each), ...sources(/\.entry\.ts$/)],
      outbase: join(dir, 'src'),
      outdir,
      external,
      define: folder === 'cli' ? constants() : {},
      format: 'esm',
      splitting: true,
      banner: folder === 'core' ? {} : { js: REQUIRE },
    }),
    build({
      ...commonJs,
      entryPoints: sources(/\.bin\.ts$/).map((file) => ({
        in: file,
        out: basename(file, '.bin.ts'),
      })),
      outdir,
      external,
    }),
    build({
      ...commonJs,
      entryPoints: [
        ...sources(/\.bundle\.ts$/).map((file) => ({ in: file, out: basename(file, '.ts') })),
        ...('prebrief' in Object(each.exports['.'])
          ? [{ in: join(dir, 'src/index.ts'), out: 'index.bundle' }]
          : []),
        ...(sharesGit ? [GIT_PART] : []),
      ],
      outdir,
      external,
      define: { ...commonJs.define, ...(folder === 'cli' && constants()) },
      plugins: [
        ...common.plugins,
        lateModules,
        ...(folder === 'cli' ? [lateShell, lateSemver] : []),
        ...(sharesGit ? [gitApart] : []),
      ],
      supported: { 'dynamic-import': false },
    }),
  ]);
  const outputs = results.flatMap(({ metafile }) => Object.entries(metafile?.outputs ?? {}));
  for (const [file] of outputs) {
    if (file.endsWith('/prebrief.cjs')) finishHookClient(resolve(root, file));
    if (file.endsWith('.bundle.cjs')) await escapeBeyondAscii(resolve(root, file));
  }
  writeFileSync(
    join(outdir, 'LICENSES.txt'),
    licences(outputs.flatMap(([, output]) => Object.keys(output.inputs))),
  );
}

/** Every hook loads it, so it is spared even the line that names its source map. */
function finishHookClient(file: string): void {
  writeFileSync(file, readFileSync(file, 'utf8').replace(/^\/\/# sourceMappingURL=.*\n/m, ''));
  chmodSync(file, 0o755);
}

/**
 * One character beyond ASCII makes a whole bundle slower to read, and twice as large in memory.
 * esbuild leaves such characters in regular expressions, where an escape means the same, and in
 * tagged templates, where it doesn't. So a bundle that has one in a template stays as it is.
 */
async function escapeBeyondAscii(file: string): Promise<void> {
  const extraBytesIn = (text: string): number => Buffer.byteLength(text) - text.length;
  const code = readFileSync(file, 'utf8');
  if (extraBytesIn(code) === 0) return;
  const withoutTemplates = await transform(code, { supported: { 'template-literal': false } });
  if (extraBytesIn(withoutTemplates.code) !== extraBytesIn(code)) return;
  const escaped = code.replace(/\\\\|\\?([\x80-\uffff])/g, (backslashes, character?: string) =>
    character ? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}` : backslashes,
  );
  writeFileSync(file, escaped);
}
