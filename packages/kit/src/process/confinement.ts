// Keeps a command from writing outside a few folders, with the means of the system: Landlock or
// Seatbelt.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors, isInside, realPath } from '../paths/index.js';

/**
 * The numbers of system calls, on x86-64 and on all newer processors. `watched` has those that open
 * or make a path. One that ends in `at` takes a folder's descriptor first.
 */
const CALLS =
  process.arch === 'x64'
    ? {
        prctl: 157,
        seccomp: 317,
        readMemory: 310,
        watched: '2 open 257 openat 83 mkdir 258 mkdirat 59 execve',
      }
    : { prctl: 167, seccomp: 277, readMemory: 270, watched: '56 openat 34 mkdirat 221 execve' };

/**
 * A variable that names a file. On Linux, a confined command then lists in it the paths that it has
 * tried to read and to write, each as `r` or `w`, the path and a NUL.
 */
export const ACCESS_LOG = 'PREBRIEF_ACCESS_LOG';

/** What a confined command may do. */
export interface Walls {
  writable: readonly string[];
  /** A folder that it can't even read. Default: none. */
  hidden?: string;
  /** Folders inside `hidden` that it may read all the same. */
  readable?: readonly string[];
}

export interface Confinement {
  /** To put before the program. */
  words: readonly string[];
  env: Readonly<Record<string, string>>;
  writable: readonly string[];
}

/**
 * Perl that goes on in a child process, while the parent writes the access log. The kernel holds
 * each watched call until the parent has looked at it, and then makes it unchanged. The parent is
 * under the same filter, so it must open nothing. Where the kernel or a sandbox refuses this, the
 * command runs all the same, and the log stays empty.
 *
 * - The filter loads a call's number, asks the parent about a watched one, and allows the rest.
 * - Call 434 is `pidfd_open`, whose descriptor wakes the parent when the command has ended.
 * - The parent outlasts Ctrl-C, because the command needs its answers to clean up.
 * - The two `ioctl`s receive a call and let it go on. See seccomp_unotify(2) for their structures.
 * - The flag 0x200000 is `O_PATH`, with which a file is neither read nor written.
 */
const WATCH_ACCESS = `
my %calls = qw(${CALLS.watched});
my $filter = pack('SCCL', 0x20, 0, 0, 0);
$filter .= pack('(SCCL)2', 0x15, 0, 1, $_, 6, 0, 0, 0x7fc00000) for keys %calls;
$filter .= pack('SCCL', 6, 0, 0, 0x7fff0000);
my $program = pack('Sx6P', length($filter) / 8, $filter);
my ($log, $listener, %seen);
my $logFile = delete $ENV{${ACCESS_LOG}};
if ($logFile and open($log, '>', $logFile)
  and syscall(434, 0 + $$, 0) >= 0
  and open($listener, '<&=', syscall(${CALLS.seccomp}, 1, 8, $program))
  and my $child = fork // exit 126) {
  $SIG{INT} = $SIG{TERM} = 'IGNORE';
  my $ended = syscall(434, $child, 0);
  until (waitpid($child, 1)) {
    vec(my $ready, $ended, 1) = 1;
    vec($ready, fileno $listener, 1) = 1;
    select($ready, undef, undef, undef) > 0 and vec($ready, fileno $listener, 1) or next;
    ioctl($listener, 0xc0502100, my $request = "\\0" x 80) or next;
    my ($id, $pid, $number, @arguments) = unpack('QLx4lx12Q3', $request);
    my $call = $calls{$number};
    my $folder = $call =~ /at$/ ? unpack('l', pack('Q', shift @arguments)) : -1;
    my $buffer = "\\0" x 4096;
    syscall(${CALLS.readMemory}, $pid, my $to = pack('PQ', $buffer, 4096), 1, my $from = pack('QQ', $arguments[0], 4096), 1, 0);
    my $flags = $call =~ /open/ ? $arguments[1] : 0;
    if (!($flags & 0x200000) and my $path = unpack('Z*', $buffer)) {
      $path = readlink($folder < 0 ? "/proc/$pid/cwd" : "/proc/$pid/fd/$folder") . "/$path" if $path !~ m{^/};
      my $kind = $call =~ /mkdir/ || $flags & 3 ? 'w' : 'r';
      print $log "$kind$path\\0" unless $seen{$kind . $path}++;
    }
    ioctl($listener, 0xc0182101, my $goOn = pack('Qx12L', $id, 1));
  }
  exit($? & 127 ? 128 + ($? & 127) : $? >> 8);
}`;

/**
 * Node can't make a system call by its number, and Perl is on nearly every Linux. The arguments are
 * pairs of rights and a path, then `--` and the command. See
 * https://docs.kernel.org/userspace-api/landlock.html for the numbers.
 */
const LANDLOCK = `
my $version = syscall(444, 0, 0, 1);
my %rights = (r => 4, w => 0x1ff6 | ($version > 1) << 13 | ($version > 2) << 14);
my $rules = syscall(444, my $handled = pack('Q', $rights{w}), 8, 0);
while ((my $kind = shift) ne '--') {
  sysopen(my $file, shift, 0x200000) or next;
  my $allowed = $rights{$kind} & (-d $file ? -1 : 0x4006);
  syscall(445, $rules, 1, my $rule = pack('Ql', $allowed, fileno $file), 0);
}
syscall(${CALLS.prctl}, 38, 1, 0, 0, 0);
${WATCH_ACCESS}
syscall(446, $rules, 0) == 0 or die "this kernel has no Landlock\\n";
exec { $ARGV[0] } @ARGV or exit 127;`;

/**
 * Landlock has only rules that allow, so all that lies beside the way to the hidden folder is
 * listed.
 */
function besides(hidden: string): string[] {
  const way = ancestors(hidden);
  const neighbours = way.slice(1).flatMap((dir) => readdirSync(dir).map((name) => join(dir, name)));
  // A rule for a link allows the folder that it leads to.
  return neighbours.filter(
    (path) => !isInside(realPath(path), hidden) && !isInside(hidden, realPath(path)),
  );
}

/**
 * The words that put a command behind these walls. Nothing on a system that has no means for it.
 */
export function wordsFor({ writable, hidden, readable = [] }: Walls): string[] | undefined {
  if (process.platform === 'linux') {
    const reads = hidden ? [...besides(hidden), ...readable] : ['/'];
    const rules = [...reads.map((path) => ['r', path]), ...writable.map((path) => ['w', path])];
    return ['perl', '-e', LANDLOCK, ...rules.flat(), '--'];
  }
  if (process.platform !== 'darwin') return undefined;
  const rule = (what: string, path: string): string =>
    `(${what} (subpath ${JSON.stringify(realPath(path))}))`;
  const profile = [
    '(version 1) (allow default) (deny file-write*)',
    ...writable.map((path) => rule('allow file-write*', path)),
    ...(hidden ? [rule('deny file-read-data', hidden)] : []),
    ...readable.map((path) => rule('allow file-read-data', path)),
  ];
  return ['/usr/bin/sandbox-exec', '-p', profile.join(' ')];
}

/**
 * By folder. `runCommand` confines whatever is started in one, so that a provider need not think of
 * it.
 */
export const confined: Map<string, Confinement> = new Map();

export const confinementAt = (cwd: string): Confinement | undefined =>
  [...confined].find(([dir]) => isInside(dir, cwd))?.[1];
