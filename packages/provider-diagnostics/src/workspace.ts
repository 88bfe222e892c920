import { dirname, join } from 'node:path';
import { readManifest } from '@prebrief/kit/packages';
import { readText } from '@prebrief/kit/text';
import { globSync } from 'tinyglobby';

/** The folders of the members of the workspace whose root is `dir`. */
export function membersOf(dir: string): string[] {
  const { workspaces } = readManifest(dir);
  const listed = /^packages:.*(?:\n[ #-].*)*/m.exec(readText(join(dir, 'pnpm-workspace.yaml')))?.[0] ?? '';
  const globs: string[] = [
    Object(workspaces).packages ?? workspaces ?? listed.match(/(?<=- ['"]?)[^'"\s]+/g) ?? [],
  ].flat();
  const manifests = globs.map((glob) => `${glob}/package.json`);
  return globSync(manifests, { cwd: dir, ignore: ['**/node_modules'] }).map((file) => join(dir, dirname(file)));
}
