import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

interface Row {
  pid: number;
  parent: number;
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** The fields after the command name, which may itself hold spaces and brackets: state, parent, … */
function statOf(pid: number | string): string[] {
  const stat = readProc(pid, 'stat');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function processTable(): Row[] {
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.map((pid) => ({ pid: Number(pid), parent: Number(statOf(pid)[1]) }));
  }
  const table = execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  return [...table.matchAll(/(\d+)\s+(\d+)/g)].map((row) => ({ pid: Number(row[1]), parent: Number(row[2]) }));
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has already ended.
  }
}

/** Whether the process runs. One that ended and was not yet collected by its parent does not. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return error instanceof Error && 'code' in error && error.code === 'EPERM';
  }
  return process.platform !== 'linux' || statOf(pid)[0] !== 'Z';
}

/**
 * Kills a process that we started, its group if it leads one, and its descendants. On Linux, `marker` (a unique
 * `NAME=value` in its environment) also finds descendants whose parents have gone. Leave `root` out once it has exited:
 * the system gives its id to other processes.
 */
export function endTree(root: number | undefined, marker?: string): void {
  if (process.platform === 'win32') {
    if (root === undefined) return;
    try {
      execFileSync('taskkill', ['/pid', String(root), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
    } catch {
      kill(root);
    }
    return;
  }
  const table = processTable();
  const marked = marker ? table.filter(({ pid }) => readProc(pid, 'environ').includes(marker)) : [];
  const roots = root === undefined ? [] : [root];
  const tree = new Set([...roots, ...marked.map(({ pid }) => pid)]);
  for (const member of tree) for (const { pid, parent } of table) if (parent === member) tree.add(pid);
  for (const pid of [...roots.map((pid) => -pid), ...tree]) kill(pid);
}
