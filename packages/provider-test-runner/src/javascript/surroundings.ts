// Tells from the processes above a runner whether the command has steps before or after it.
import { basename } from 'node:path';
import { parseManifest, stepsOf } from '@prebrief/kit/packages';
import { wordsIn } from '@prebrief/kit/shell';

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
  /** Another step of the command may have prepared this one. */
  hasEarlier?: boolean;
  /** A failure here may keep another step from running. */
  hasLater?: boolean;
}

/** What the engine puts before the command. */
const FIRST_LINE = 'exec 2>&1\n';
/**
 * The arguments with which a package manager visits several packages or scripts, and may stop at a
 * failure.
 */
const MAY_STOP: Record<string, RegExp> = {
  pnpm: / (?:-r|-F|--recursive|--filter|recursive|\/\S+\/(?= |$))/,
  yarn: / workspaces /,
  bun: / --(?:parallel|sequential)/,
};
/** Any other word, such as a glob or a variable, may have reached the program in another form. */
const LITERAL_WORD = /^[\w:./@-]+$/;

const lineOf = ({ args }: SeenProcess): string => args.join(' ');
/** The command's own shell has it among its arguments, and so has a sandbox around that shell. */
const holdsCommand = (seen: SeenProcess): boolean => lineOf(seen).includes(FIRST_LINE);
/** A script says `jest` where the process has `/x/bin/jest.js`. */
const stemOf = (word: string): string => basename(word).replace(/\.[cm]?js$/, '');

/** `child` counts as a script's last step only if that step's words fit it better than any other's. */
function placeInScript(script: string, child: SeenProcess): Surroundings {
  const given = new Set([child.program, ...child.args.map(stemOf)]);
  const fits = stepsOf(script).map((step) =>
    wordsIn(step)
      .filter((word) => LITERAL_WORD.test(word))
      .reduce((sum, word) => sum + (given.has(stemOf(word)) ? 1 : -1), 0),
  );
  const lastFit = fits.pop() ?? 0;
  const hasOthers = fits.length > 0;
  return { hasEarlier: hasOthers, hasLater: hasOthers && lastFit <= Math.max(0, ...fits) };
}

/** The `pre` and `post` scripts count, and so do the steps in a shell that is no process. */
function placesInPackage(note: ScriptNote, seen: SeenProcess): Surroundings[] {
  const { name = '', text, manager } = note;
  const scripts = parseManifest(text.trim())?.scripts ?? {};
  const follows = name.startsWith('pre') ? name.slice('pre'.length) : '';
  // Yarn 2 and later have a shell of their own, and run from a temporary folder of this name.
  const hasOwnShell = manager?.includes('xfs-');
  return [
    {
      hasEarlier: Boolean(scripts[`pre${name}`]),
      hasLater: Boolean(scripts[follows] || scripts[`post${name}`]),
    },
    hasOwnShell ? placeInScript(scripts[name] ?? '', seen) : {},
  ];
}

/** `processes` begin with the runner, and each is followed by its parent. */
export function surroundingsOf(
  processes: readonly SeenProcess[],
  notes: readonly ScriptNote[],
): Surroundings {
  const notesOf = (seen: SeenProcess): ScriptNote[] => notes.filter(({ pid }) => pid === seen.pid);
  const goesOn = (seen: SeenProcess): boolean => notesOf(seen).some((note) => note.goesOn);

  function placeUnder(parent: SeenProcess, child: SeenProcess, above?: SeenProcess): Surroundings {
    const { program, isLauncher } = parent;
    const line = lineOf(parent);
    const script = /^\S*sh (?:--?\w+ )*-c (.*)/s.exec(line.replace(FIRST_LINE, ''))?.[1];
    if (script) return placeInScript(script, child);
    if (holdsCommand(parent)) return {};
    // Where the command itself starts make, its message says which step has failed, and
    // runners/make.ts reads that.
    if (program === 'make' && (!above || holdsCommand(above))) return { hasEarlier: true };
    if (!isLauncher) return { hasEarlier: true, hasLater: true };
    // turbo is a script for Node, which has the note, and the binary that this starts.
    if (program === 'turbo') {
      const turbos = processes.filter((each) => each.program === program);
      return { hasEarlier: true, hasLater: !turbos.some(goesOn) };
    }
    // Nx goes on by itself, and says which tasks it has left out.
    if (/^(?:nx|run-executor)$/.test(program)) return { hasEarlier: true };
    return { hasLater: MAY_STOP[program]?.test(line) && !goesOn(parent) };
  }

  const places: Surroundings[] = [];
  for (const [index, seen] of processes.entries()) {
    // The command's own shell is the last that counts. It is missing if it has replaced itself with
    // its last step.
    if (holdsCommand(seen)) break;
    const [parent, above] = processes.slice(index + 1);
    places.push(...notesOf(seen).flatMap((note) => placesInPackage(note, seen)));
    if (parent) places.push(placeUnder(parent, seen, above));
  }
  return {
    hasEarlier: places.some(({ hasEarlier }) => hasEarlier),
    hasLater: places.some(({ hasLater }) => hasLater),
  };
}
