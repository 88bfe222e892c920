// Tells from the processes above a runner whether the command has steps before or after it.
import { basename } from 'node:path';
import { parseManifest, stepsOf } from '@prebrief/kit/packages';
import { parseShell, type ShellNode } from '@prebrief/kit/shell';

/** A process, as probe/ancestry.cjs has seen it. */
export interface SeenProcess {
  pid: number;
  args: string[];
  program: string;
  /** It runs one command, or one script in each package, and ends as that does. */
  isLauncher: boolean;
}

/** What the variables of a process have said of its package script. */
export interface ScriptNote {
  /** Absent in a launcher's note of a process that it is about to start. */
  pid?: number;
  name?: string;
  /** The path of the `package.json`. */
  manifest?: string;
  /** The text of the `package.json`. */
  text: string;
  /** The path of the package manager. */
  manager?: string;
  /** The process is a launcher that goes on after a package has failed. */
  goesOn?: boolean;
}

export interface Surroundings {
  /** No other step of the command may have prepared this one, or may clean up after it. */
  isAlone: boolean;
  /** A failure here may keep another step from running. */
  hasLater: boolean;
}

/** Where a process stands among the steps of the program that has started it. */
type Place = 'alone' | 'last' | 'followed';

/** What the engine puts before the command. */
const FIRST_LINE = 'exec 2>&1\n';
/**
 * The arguments with which a package manager visits several packages or scripts, and may stop at a
 * failure.
 */
const MAY_STOP: Record<string, RegExp> = {
  pnpm: / (?:-r|-F|--recursive|--filter|recursive|\/\S+\/(?= |$))/,
  yarn: / workspaces /,
  // Bun also runs a file, which may do anything.
  bun: /^\S+ (?:run )?(?!\S*node_modules)\S+\.[cm]?[jt]sx?\b| --(?:parallel|sequential)/,
};
/** Any other word, such as a glob or a variable, may have reached the program in another form. */
const LITERAL_WORD = /^[\w:./@-]+$/;

const lineOf = ({ args }: SeenProcess): string => args.join(' ');
/** The command's own shell has it among its arguments, and so has a sandbox around that shell. */
const holdsCommand = (seen: SeenProcess): boolean => lineOf(seen).includes(FIRST_LINE);
/** A script says `jest` where the process has `/x/bin/jest.js`. */
const stemOf = (word: string): string => basename(word).replace(/\.[cm]?js$/, '');

/** The words of each command. One in a substitution runs first, and so comes first. */
function commandsIn(node: ShellNode): string[][] {
  const inner = node.children.flatMap(commandsIn);
  return node.kind === 'command' ? [...inner, node.words] : inner;
}

/** `child` counts as a script's last command only if that one's words fit it best. */
function placeInScript(script: string, child: SeenProcess): Place {
  const given = new Set([child.program, ...child.args.map(stemOf)]);
  const fitOf = (words: readonly string[]): number =>
    words
      .filter((word) => LITERAL_WORD.test(word))
      .reduce((sum, word) => sum + (given.has(stemOf(word)) ? 1 : -1), 0);
  const fits = stepsOf(script).map(parseShell).flatMap(commandsIn).map(fitOf);
  const lastFit = fits.pop() ?? 0;
  if (fits.length === 0) return 'alone';
  return lastFit > Math.max(0, ...fits) ? 'last' : 'followed';
}

/** The `pre` and `post` scripts count, and so do the steps in a shell that is no process. */
function placeInPackage({ name = '', text, manager }: ScriptNote, seen: SeenProcess): Place {
  const scripts = parseManifest(text.trim())?.scripts ?? {};
  const isPre = name.startsWith('pre') && scripts[name.slice('pre'.length)];
  if (isPre || scripts[`post${name}`]) return 'followed';
  // Yarn 2 and later have a shell of their own, and run from a temporary folder of this name.
  const place = manager?.includes('xfs-') ? placeInScript(scripts[name] ?? '', seen) : 'alone';
  return place === 'alone' && scripts[`pre${name}`] ? 'last' : place;
}

/** Whether a runner's process is a script of the project's, which has loaded Jest or Mocha itself. */
function isOwnScript(seen: SeenProcess): boolean {
  const line = lineOf(seen).replace(/ (?:-r|--require|--import|--loader)[ =]\S+/g, '');
  const isRunner = seen.isLauncher || /^(?:vitest|jest|ava)$/.test(seen.program);
  return !isRunner && !/node_modules| --test(?: |$)/.test(line);
}

/** `processes` begin with the runner, and each is followed by its parent. */
export function surroundingsOf(
  processes: readonly SeenProcess[],
  notes: readonly ScriptNote[],
): Surroundings {
  const notesOf = (seen: SeenProcess): ScriptNote[] => notes.filter(({ pid }) => pid === seen.pid);
  const goesOn = (seen: SeenProcess): boolean => notesOf(seen).some((note) => note.goesOn);

  function placeUnder(parent: SeenProcess, child: SeenProcess, above?: SeenProcess): Place {
    const { program, isLauncher } = parent;
    const line = lineOf(parent);
    const script = /^\S*sh (?:--?\w+ )*-c (.*)/s.exec(line.replace(FIRST_LINE, ''))?.[1];
    if (script) return placeInScript(script, child);
    if (holdsCommand(parent)) return 'alone';
    // Where the command itself starts make, its message says which step has failed, and
    // runners/make.ts reads that.
    if (program === 'make' && (!above || holdsCommand(above))) return 'last';
    // Nx goes on by itself, and says which tasks it has left out.
    if (/^(?:nx|run-executor)$/.test(program)) return 'last';
    // turbo is two processes: a script for Node, which has the note, and the binary that it starts.
    if (program === 'turbo') {
      const turbos = processes.filter((each) => each.program === program);
      return turbos.some(goesOn) ? 'last' : 'followed';
    }
    const mayStop = !isLauncher || (MAY_STOP[program]?.test(line) && !goesOn(parent));
    return mayStop ? 'followed' : 'alone';
  }

  const [runner] = processes;
  const places: Place[] = runner && isOwnScript(runner) ? ['followed'] : [];
  for (const [index, seen] of processes.entries()) {
    // The command's own shell is the last that counts. It is missing if it has replaced itself with
    // its last step.
    if (holdsCommand(seen)) break;
    const [parent, above] = processes.slice(index + 1);
    places.push(...notesOf(seen).map((note) => placeInPackage(note, seen)));
    if (parent) places.push(placeUnder(parent, seen, above));
  }
  return {
    isAlone: places.every((place) => place === 'alone'),
    hasLater: places.includes('followed'),
  };
}
