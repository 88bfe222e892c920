// Before the tests of the commands: bundles today's source straight into a scratch `node_modules`.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import type { TestProject } from 'vitest/node';
import { bundle } from '../../build/bundle.js';
import { publishedPackages, root, type WorkspacePackage } from '../../build/workspace.js';

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

async function install(each: WorkspacePackage, modules: string): Promise<void> {
  const target = join(modules, each.name);
  await bundle(each, join(target, 'dist'));
  // Every sandbox copies this folder, and source maps would be half of it.
  for (const name of readdirSync(join(target, 'dist'), { recursive: true, encoding: 'utf8' }))
    if (name.endsWith('.map')) rmSync(join(target, 'dist', name));
  const unbuilt = ['package.json', ...each.files.filter((name) => name !== 'dist')];
  for (const name of unbuilt) cpSync(join(each.dir, name), join(target, name), { recursive: true });
}

/** Runs one command, which leaves its compiled code in `<dir>/tmp` for every sandbox to copy. */
function compileCommands(dir: string): void {
  const scratch = join(dir, 'tmp');
  mkdirSync(scratch);
  const cli = join(dir, 'node_modules/.bin/prebrief');
  const env = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch };
  execFileSync(process.execPath, [cli, 'init', '--dry-run'], { cwd: dir, env });
}

export default async function setup(project: TestProject): Promise<() => void> {
  const folder = createFolder();
  const modules = join(folder.dir, 'node_modules');
  const packages = publishedPackages();
  await Promise.all(packages.map((each) => install(each, modules)));

  const libraries = new Set(packages.flatMap((each) => Object.keys(each.dependencies)));
  for (const name of libraries) link(join(root, 'node_modules', name), join(modules, name));
  link('../prebrief/dist/prebrief.cjs', join(modules, '.bin/prebrief'));

  compileCommands(folder.dir);

  project.provide('modules', modules);
  return () => folder.remove();
}
