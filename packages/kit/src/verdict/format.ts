// Runs a checker's `format` command on the files that the turn has edited. It works where the
// user's files are out of its reach, so one that fails or is killed as it writes spoils nothing.
import { copyFileSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { ProviderContext } from '@prebrief/core';
import { LONGEST_WAIT_MS, noteFormatted } from '../edits/formatter.js';
import { isolated } from '../edits/overlay.js';
import type { Edit, TreeView } from '../edits/view.js';
import { projectEnv } from '../packages/programs.js';
import { isInside, relativePath, stampOf, statsOf } from '../paths/index.js';
import { runCommand } from '../process/run.js';
import { throughShell } from '../process/shell.js';
import { concerns } from './plans.js';
import { clip } from './text.js';
import type { Checker } from './tool.js';

/**
 * Rejects, with the reason, if the command is refused or fails. A file that is not proven to be the
 * agent's may be open in the user's editor, and a link may lead anywhere, so both are left alone.
 */
export async function format(
  checker: Checker,
  tree: TreeView,
  context: ProviderContext,
): Promise<void> {
  const { root, projectDir } = tree;
  const line = checker.format;
  const edits = tree.edits
    .filter(({ file, isProven }) => isProven && isInside(projectDir, file))
    .filter(({ file }) => concerns(checker, tree, file))
    .filter(({ file }) => statsOf(file)?.isFile());
  if (!line || edits.length === 0) return;
  const stampsBefore = edits.map(({ file }) => stampOf(file));
  const permit = await context.permit(line, projectDir);
  if ('refusal' in permit) throw new Error(permit.refusal.message);

  // The checks come next, and need their share of the time.
  const allowedMs = Math.min(LONGEST_WAIT_MS, (context.deadline - Date.now()) / 2);
  const limits = { env: context.env, signal: context.signal, deadline: Date.now() + allowedMs };
  // The prefix keeps a name such as `--fix.js` from being read as an option.
  const paths = edits.map(({ file }) => `./${relativePath(projectDir, file)}`);
  await isolated(tree.source.tree, new Map(), limits, async (site) => {
    const { end, exitCode, stdout } = await runCommand(
      site.place({
        ...limits,
        ...throughShell(`exec 2>&1\n${line}`, paths),
        cwd: projectDir,
        env: {
          ...context.env,
          ...projectEnv(site.pathOf(projectDir), site.pathOf(root), context.env),
        },
        wrapper: permit.wrapper,
      }),
    );
    if (end === 'timed-out') throw new Error(`\`${line}\` took too long.`);
    const output = site.inTree(String(stdout)).replace(/\s+/g, ' ').trim();
    if (exitCode !== 0) throw new Error(`\`${line}\` failed. ${clip(output, 200)}`);

    for (const [index, edit] of edits.entries()) {
      const wasSavedMeanwhile = stampOf(edit.file) !== stampsBefore[index];
      if (!wasSavedMeanwhile) takeResult(edit, root, site.written);
    }
  });
}

/** Replaces a file, in one step, with what the formatter has made of it below `written`. */
function takeResult({ file, stamp }: Edit, root: string, written: string): void {
  const result = join(written, relativePath(root, file));
  if (!stampOf(result)) return;
  const bytes = readFileSync(result);
  // In a copy of the tree, a file that names the tree's folder was made to name the copy's.
  if (bytes.equals(readFileSync(file)) || bytes.includes(written)) return;
  noteFormatted(file, stamp);
  const temporary = `${file}.${process.pid}.tmp`;
  copyFileSync(result, temporary);
  renameSync(temporary, file);
}
