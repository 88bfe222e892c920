import { cpSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { keepLoss, type Loss, makeLossFolder, tidyLosses } from '@prebrief/kit/losses';
import { ancestors, isInside, realPath, relativePath } from '@prebrief/kit/paths';
import { countOf } from '@prebrief/kit/text';
import { oneLine, plain } from '@prebrief/runtime';
import { mayWrite } from '../terminal/consent.js';
import { bold, indent, say, table } from '../terminal/output.js';
import type { PrebriefCommand } from './command.js';

const COPY = { recursive: true, verbatimSymlinks: true };

/** One kept file, and where it belongs. */
interface Step {
  loss: Loss;
  from: string;
  to: string;
}

const titleOf = ({ folder, time, command }: Loss): string =>
  `${basename(folder)}  ${new Date(time).toLocaleString('sv')}  ${oneLine(command, 80)}`;

const shown = (file: string): string => plain(relative('.', file));

const stepsOf = (loss: Loss): Step[] =>
  loss.paths.map((path) => ({
    loss,
    from: join(loss.folder, 'files', path),
    to: join(loss.root, path),
  }));

/**
 * What has to give way for the file: whatever is at its path, or a file or link where it needs a
 * folder.
 */
function obstacleTo({ loss, to }: Step): string | undefined {
  for (const path of ancestors(to, loss.root).reverse().slice(1)) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (path === to || !stats.isDirectory()) return path;
  }
  return undefined;
}

function isInPlace(step: Step): boolean {
  if (obstacleTo(step) !== step.to) return false;
  const stats = lstatSync(step.to);
  if (stats.mode !== lstatSync(step.from).mode || stats.isDirectory()) return false;
  if (stats.size !== lstatSync(step.from).size) return false;
  const read = (file: string): Buffer =>
    stats.isFile() ? readFileSync(file) : readlinkSync(file, 'buffer');
  return read(step.from).equals(read(step.to));
}

/**
 * Without arguments, the latest loss that the user was told of. An argument chooses a loss by its
 * name, or the newest version of a file.
 */
function choose(losses: readonly Loss[], wanted: readonly string[]): Step[] {
  const latest = losses.find(({ isQuiet }) => !isQuiet);
  if (wanted.length === 0) {
    if (latest) return stepsOf(latest);
    throw new Error('No loss was reported here. To see all that is kept, add --list.');
  }
  // Oldest first, so that a newer version takes the place of an older one.
  const all = losses.toReversed().flatMap(stepsOf);
  const steps = wanted.flatMap((name) => {
    const found = all.filter(
      ({ loss, to }) => basename(loss.folder) === name || isInside(resolve(name), to),
    );
    if (found.length === 0)
      throw new Error(`Nothing is kept of ${name}. To see what is, add --list.`);
    return found;
  });
  return [...new Map(steps.map((step) => [step.to, step])).values()];
}

/** Keeps what the steps would replace, as a loss of its own. Gives its name. */
function keepPresent(root: string, obstacles: readonly string[]): string {
  const folder = makeLossFolder(process.env);
  let bytes = 0;
  const count = (file: string): boolean => {
    bytes += lstatSync(file).size;
    return true;
  };
  for (const file of obstacles)
    cpSync(file, join(folder, 'files', relative(root, file)), { ...COPY, filter: count });
  const paths = obstacles.map((file) => relativePath(root, file));
  keepLoss({ folder, root, command: 'prebrief restore', paths, bytes, isQuiet: true });
  return basename(folder);
}

async function restore(
  wanted: string[],
  options: { list?: boolean; yes?: boolean },
): Promise<void> {
  // From the folder above, a project that was deleted whole is found too.
  const here = realPath(process.cwd());
  const losses = tidyLosses(process.env).filter(
    ({ root }) => isInside(root, here) || isInside(here, root),
  );
  if (options.list) {
    if (losses.length === 0) say('Nothing is kept for this folder.');
    for (const loss of losses) {
      const title = `${titleOf(loss)}${loss.isQuiet ? '  (not reported)' : ''}`;
      say(bold(title), ...stepsOf(loss).map(({ to }) => `  ${shown(to)}`));
    }
    return;
  }

  const steps = choose(losses, wanted).filter((step) => !isInPlace(step));
  if (steps.length === 0) return say('Those files are already as they were. Nothing was written.');
  for (const loss of new Set(steps.map((step) => step.loss))) {
    const own = steps.filter((step) => step.loss === loss);
    const rows = own.map((step) => [obstacleTo(step) ? 'replace' : 'create', shown(step.to)]);
    say(bold(`From ${titleOf(loss)}`), indent(...table(rows)));
  }
  if (!(await mayWrite('Write these files? What they replace is kept too.', options))) return;

  for (const root of new Set(steps.map(({ loss }) => loss.root))) {
    const own = steps.filter(({ loss }) => loss.root === root);
    const obstacles = [...new Set(own.flatMap((step) => obstacleTo(step) ?? []))];
    if (obstacles.length > 0)
      say(
        `What was there is kept. To get it back: prebrief restore ${keepPresent(root, obstacles)}`,
      );
    for (const obstacle of obstacles) rmSync(obstacle, { recursive: true, force: true });
    for (const { from, to } of own) {
      mkdirSync(dirname(to), { recursive: true });
      cpSync(from, to, COPY);
    }
  }
  say(`Restored ${countOf(steps.length, 'file')}.`);
}

export const restoreCommand = (program: PrebriefCommand) =>
  program
    .command('restore')
    .description('bring back uncommitted work that a command wiped')
    .argument(
      '[path...]',
      'restore these files or folders, or a loss that --list names, in place of the latest loss',
    )
    .option('--list', 'show what is kept, and write nothing')
    .option('-y, --yes', 'write without asking')
    .examples('', '--list', '--yes src/app.ts')
    .action(restore);
