import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Finding } from '@prebrief/core';
import type { Copy } from '@prebrief/kit/edits';
import { readManifest, scriptEnv } from '@prebrief/kit/packages';
import { isInside, realPath } from '@prebrief/kit/paths';
import { throughShell } from '@prebrief/kit/process';
import type { Described } from './failure.js';
import type { Setting } from './run.js';
import { conclude, execute } from './runners/execute.js';
import type { Job, Outcome } from './runners/runner.js';
import { scriptLine } from './script/package-script.js';
import type { Package } from './selection/workspace.js';

const MISSING =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve (?:entry for package|import)|load url)) ["']?([^\s"']+)/;

/**
 * The packages whose build output a suite uses, and which doesn't match that content. The present content is built only
 * where the workspace's own script would build it; the earlier one wherever the output already holds the edits.
 */
export function toBuild({ suite, workspace, tree, usesOwnBuild }: Setting, content: 'earlier' | 'current'): Package[] {
  if (suite.language !== 'JavaScript' || suite.builds === 'itself' || (content === 'current' && !suite.builds))
    return [];
  const ordered = workspace.inBuildOrder(suite.dir);
  // A member may be used without being declared.
  return [...workspace.packages.filter((each) => !ordered.includes(each) && content === 'earlier'), ...ordered].filter(
    (each) => {
      if (
        each.outputs.length === 0 ||
        (each.dir === suite.dir && !usesOwnBuild) ||
        (workspace.usesSources(suite.dir, each) && each.outputs.some(existsSync))
      )
        return false;
      const isSource = (file: string): boolean =>
        workspace.packageOf(file) === each &&
        basename(file) !== 'package.json' &&
        !each.outputs.some((output) => isInside(output, file));
      const edited = tree.edits.map(({ file }) => file).filter(isSource);
      const holdsEdits = content === 'earlier' && edited.some((file) => !workspace.unbuilt(each, [file]));
      return holdsEdits || Boolean(suite.builds && ordered.includes(each) && workspace.unbuilt(each, edited));
    },
  );
}

/** Builds packages in a copy. Gives an outcome only if that ends the run, as it would end the project's script. */
export async function build(packages: readonly Package[], job: Job, copy: Copy): Promise<Outcome | undefined> {
  const dirs = packages.map(({ dir }) =>
    [copy.pathOf(dir), copy.root].find((each) => readManifest(each).scripts.build),
  );
  for (const dir of new Set(dirs)) {
    if (!dir)
      return {
        kind: 'unable',
        finding: { message: 'The tests use build output that no script makes.', fix: 'Add a "build" script.' },
      };
    const { file, args } = throughShell(scriptLine(readManifest(dir).scripts, 'build', () => undefined));
    const ran = await execute({ ...job, env: scriptEnv(dir, job.env) }, dir, [file, ...args]);
    if (ran.exitCode !== 0) return conclude({ ...ran, ending: `The build of ${dir} failed.` });
  }
  return undefined;
}

/** The build step that failures are about, where they say that its output can't be found. */
export function missingBuild({ workspace, tree, cwd }: Setting, failures: readonly Described[]): Finding | undefined {
  // An edit may be what points at output that no build makes.
  if (tree.edits.some(({ file }) => basename(file) === 'package.json')) return undefined;
  const missed = failures.flatMap(({ content, path = cwd }) => {
    const specifier = MISSING.exec(content.error)?.[1];
    return specifier
      ? { specifier, places: [resolve(cwd, specifier), resolve(dirname(path), specifier)].map(realPath) }
      : [];
  });
  const isNamed = ({ name, outputs }: Package): boolean =>
    missed.some(
      ({ specifier, places }) =>
        (`${specifier}/`.startsWith(`${name}/`) && name) ||
        outputs.some((output) => places.some((place) => isInside(output, place))),
    );
  return workspace.packages
    .filter(isNamed)
    .map((each) => workspace.unbuilt(each, []))
    .find(Boolean);
}
