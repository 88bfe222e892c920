// Builds dist/plugin, a Claude Code marketplace folder, from the tarballs and the libraries that
// they depend on.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import * as z from 'zod';
import { forNode } from './for-node.js';
import { packsDir, pluginDir, publishedPackages, root } from './workspace.js';

const plugin = join(pluginDir, 'plugin');
const sources = join(root, 'packages/host-claude-code/src/plugin');
const bundle = {
  ...forNode,
  minify: true,
} satisfies BuildOptions;

async function writeOwnFiles(version: string): Promise<void> {
  await build({
    ...bundle,
    entryPoints: [join(sources, 'main.ts')],
    outfile: join(plugin, 'main.cjs'),
    format: 'cjs',
  });
  // The mod's text exists only in a bundle.
  const maker = join(pluginDir, 'files.cjs');
  await build({
    ...bundle,
    entryPoints: [join(sources, 'files.ts')],
    outfile: maker,
    format: 'cjs',
  });
  const files: Record<string, string> = createRequire(import.meta.url)(maker).marketplaceFiles(
    version,
  );
  rmSync(maker);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(pluginDir, name)), { recursive: true });
    writeFileSync(join(pluginDir, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  cpSync(join(root, 'LICENSE'), join(plugin, 'LICENSE'));
}

/** At the versions of our lockfile, and without what only a compiler or debugger reads. */
function copyLibraries(names: readonly string[]): void {
  const query = names
    .flatMap((name) => [`:root > [name="${name}"]`, `:root > [name="${name}"] *`])
    .join(', ');
  const found = execFileSync('npm', ['query', query], {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  for (const { location } of z.array(z.object({ location: z.string() })).parse(JSON.parse(found))) {
    const filter = (path: string): boolean => !/\.(map|[cm]?ts)$/.test(path);
    cpSync(join(root, location), join(plugin, location), {
      recursive: true,
      dereference: true,
      filter,
    });
  }
}

/** What `npm pack --json` says of each package. */
export const tarballSchema = z.object({
  name: z.string(),
  version: z.string(),
  filename: z.string(),
});
export type Tarball = z.infer<typeof tarballSchema>;

export async function buildPlugin(packed: readonly Tarball[]): Promise<void> {
  rmSync(pluginDir, { recursive: true, force: true });
  const packages = publishedPackages().filter(
    ({ folder }) => folder === 'cli' || folder.startsWith('provider-'),
  );
  for (const { name, version, filename } of packed) {
    if (!packages.some((each) => each.name === name)) continue;
    const dir = join(plugin, 'node_modules', name);
    const tarball = join(packsDir, filename);
    mkdirSync(dir, { recursive: true });
    execFileSync('tar', ['-xzf', tarball, '-C', dir, '--strip-components=1', '--no-same-owner']);
    if (existsSync(join(dir, 'skills')))
      cpSync(join(dir, 'skills'), join(plugin, 'skills'), { recursive: true });
    if (name !== 'prebrief') continue;
    rmSync(join(dir, 'dist/packed-to.txt'));
    writeFileSync(
      join(dir, 'dist/in-plugin.txt'),
      'This copy is part of a plugin, so nothing is installed beside it.\n',
    );
    await writeOwnFiles(version);
  }
  copyLibraries([...new Set(packages.flatMap(({ dependencies }) => Object.keys(dependencies)))]);
}
