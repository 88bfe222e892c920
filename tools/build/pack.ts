// Writes every published package's tarball to dist/packs/, and the Claude Code plugin to
// dist/plugin/.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { buildPlugin, type Tarball, tarballSchema } from './plugin.js';
import { PACKED_TO, packsDir, publishedPackages, root } from './workspace.js';

rmSync(packsDir, { recursive: true, force: true });
mkdirSync(packsDir, { recursive: true });

writeFileSync(PACKED_TO, packsDir);
let packed: Tarball[];
try {
  const workspaces = publishedPackages().map(({ dir }) => `--workspace=${dir}`);
  const args = [
    'pack',
    '--ignore-scripts',
    '--json',
    '--loglevel=error',
    `--pack-destination=${packsDir}`,
    ...workspaces,
  ];
  const report = execFileSync('npm', args, { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 26 });
  packed = z.array(tarballSchema).parse(JSON.parse(report));
  console.log(`Packed ${packed.length} packages into dist/packs/`);
} finally {
  rmSync(PACKED_TO);
}

await buildPlugin(packed);
console.log('Built the Claude Code plugin in dist/plugin/');
