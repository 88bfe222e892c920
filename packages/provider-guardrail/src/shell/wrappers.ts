import { programOf, readArguments } from './arguments.js';

/** What a command runs in its turn: another command, shell code, or the shell code on its standard input. */
export type Inner = { words: readonly string[] } | { code: string } | 'input';

interface Wrapper {
  /** Its options that take a value, with spaces between. */
  valued?: string;
  /** How many operands of its own come before the command. Default: 0. */
  own?: number;
  /** The subcommands with which it runs a command. Default: it always does. */
  through?: string;
  /** Its options whose value is shell code. */
  code?: string;
  /** Its options with which it runs nothing. */
  idle?: string;
  /** It joins its operands and reads them as shell code. */
  joins?: boolean;
}

const SHELL = /^(ba|da|k|z|a)?sh$/;
const PACKAGE_RUNNER: Wrapper = { valued: '-p --package -w --workspace --prefix', code: '-c --call' };

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    bundle: { through: 'exec' },
    bunx: PACKAGE_RUNNER,
    busybox: {},
    caffeinate: { valued: '-t -w' },
    command: { idle: '-v -V' },
    'cross-env': {},
    doas: { valued: '-u -C' },
    dotenv: { valued: '-e -v -f' },
    env: { valued: '-u --unset -C --chdir -P', code: '-S --split-string' },
    eval: { joins: true },
    exec: { valued: '-a' },
    flock: { valued: '-w --timeout -E --conflict-exit-code', own: 1, code: '-c --command' },
    gtimeout: { valued: '-s --signal -k --kill-after', own: 1 },
    ionice: { valued: '-c --class -n --classdata' },
    nice: { valued: '-n --adjustment' },
    nohup: {},
    npm: { ...PACKAGE_RUNNER, through: 'exec x' },
    npx: PACKAGE_RUNNER,
    pnpm: { valued: '-C --dir -F --filter --package', through: 'exec dlx' },
    poetry: { valued: '-C --directory', through: 'run' },
    setsid: {},
    stdbuf: { valued: '-i -o -e' },
    su: { valued: '-s --shell -g', own: 1, code: '-c --command' },
    sudo: { valued: '-u --user -g --group -C -D --chdir -h -p -R -r -T -t -U', idle: '-l --list -e' },
    time: { valued: '-f --format -o --output' },
    timeout: { valued: '-s --signal -k --kill-after', own: 1 },
    uv: { valued: '--with --project --directory -p --python --group --extra --env-file', through: 'run' },
    watch: { valued: '-n --interval', joins: true },
    xargs: { valued: '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s' },
    yarn: { valued: '--cwd -p --package', through: 'exec dlx' },
  }),
);

const listed = (names = ''): string[] => names.split(' ').filter(Boolean);

export function innerOf([name, ...words]: readonly string[]): Inner[] {
  const program = programOf(name);
  if (SHELL.test(program)) return ofShell(words);
  if (program === 'find') return ofFind(words);
  const wrapper = WRAPPERS.get(program);
  return wrapper ? ofWrapper(wrapper, words) : [];
}

function ofWrapper({ valued, own = 0, through, code, idle, joins }: Wrapper, words: readonly string[]): Inner[] {
  let toSkip = through ? 1 : own;
  for (const argument of readArguments(words, [...listed(valued), ...listed(code)])) {
    if ('option' in argument) {
      if (listed(idle).includes(argument.option)) return [];
      if (listed(code).includes(argument.option)) return [{ code: argument.value ?? '' }];
    } else if (toSkip-- > 0) {
      if (through && !listed(through).includes(argument.operand)) return [];
    } else if (joins) return [{ code: words.slice(argument.at).join(' ') }];
    else if (!/^(\w+=|-$)/.test(argument.operand)) return [{ words: words.slice(argument.at) }];
  }
  return [];
}

function ofShell(words: readonly string[]): Inner[] {
  const dashed = words.map((word) => word.replace(/^\+(?=[a-z]+$)/i, '-'));
  const read = readArguments(dashed, ['-o', '-O', '--rcfile', '--init-file']);
  const first = read.find((argument) => 'operand' in argument);
  const has = (option: string): boolean =>
    read.some((each) => 'option' in each && each.option === option && (!first || each.at < first.at));
  if (has('-n')) return [];
  if (has('-c')) return first ? [{ code: first.operand }] : [];
  return !first || first.operand === '-' || has('-s') ? ['input'] : [];
}

function ofFind(words: readonly string[]): Inner[] {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const word of words) {
    if (word === ';' || word === '+') open = undefined;
    else if (open) open.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      open = [];
      commands.push(open);
    }
  }
  return commands.map((command) => ({ words: command }));
}
