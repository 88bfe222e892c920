import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const ranges = z.record(z.string(), z.string()).default({});
const manifest = z.object({
  name: z.string(),
  version: z.string(),
  private: z.boolean().default(false),
  devDependencies: ranges,
});

export type WorkspacePackage = z.infer<typeof manifest> & { folder: string; dir: string };

export function workspacePackages(base = root): WorkspacePackage[] {
  return readdirSync(join(base, 'packages')).map((folder) => {
    const dir = join(base, 'packages', folder);
    return { ...manifest.parse(JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))), folder, dir };
  });
}

export const publishedPackages = (): WorkspacePackage[] => workspacePackages().filter((each) => !each.private);
