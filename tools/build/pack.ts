// Writes every published package's tarball to dist/packs/.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKED_TO, publishedPackages, root } from './workspace.js';

const packs = join(root, 'dist', 'packs');
rmSync(packs, { recursive: true, force: true });
mkdirSync(packs, { recursive: true });

writeFileSync(PACKED_TO, packs);
try {
  const workspaces = publishedPackages().map(({ dir }) => `--workspace=${dir}`);
  const args = ['pack', '--ignore-scripts', '--loglevel=error', `--pack-destination=${packs}`, ...workspaces];
  const names = execFileSync('npm', args, { cwd: root, encoding: 'utf8' }).trim().split('\n');
  console.log(`Packed ${names.length} packages into dist/packs/`);
} finally {
  rmSync(PACKED_TO);
}
