import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createFolder, createRepository, type Folder, type Repository } from '@prebrief/testing';
import { handOver } from './ordinary-user.js';
import { installedModules, removeInstalledModules } from './packs.js';
import { type RunningProcess, runningProcesses } from './processes.js';

export type Transport = 'mod' | 'command';
export const TRANSPORTS: readonly Transport[] = ['mod', 'command'];

export interface SandboxSetup {
  /** The value of `additionalContext` in the project's settings. */
  context?: object;
  /** Other keys of the project's settings. */
  settings?: object;
  /** Committed. A file that starts with `#!` is made executable. */
  files?: Parameters<Folder['write']>[0];
  /** Runs `init`; for `command`, then deletes the mod. Default: not wired. */
  transport?: Transport;
  /** Default: all packed packages are in its `node_modules`. */
  install?: boolean;
  /** The start of the project folder's name. */
  prefix?: string;
  env?: Record<string, string>;
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  cwd?: string;
  timeout?: number;
}

export const API_KEY = 'scripted-model-placeholder-key';

/**
 * It keeps `init` from adding the preset of guards. Every `context` has it, so a test gets only its
 * own entries.
 */
export const NO_PRESET = { $offered: 'prebrief:safe' };

const open = new Set<Sandbox>();

/** A scratch project with a scratch home, and an environment built from nothing. */
export class Sandbox {
  readonly repo: Repository;
  readonly dir: string;
  readonly home = createFolder({}, 'pb-home-');
  readonly env: Record<string, string>;
  /** Run first when the sandbox is removed. */
  readonly closers: (() => void)[] = [];
  /** Who runs its commands, if not the tests' own user. */
  uid: number | undefined;

  constructor(setup: SandboxSetup) {
    this.repo = createRepository({ branch: 'feature/login', prefix: setup.prefix });
    this.dir = this.repo.dir;
    const home = this.home.dir;
    const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
    this.env = {
      HOME: home,
      TMPDIR: home,
      PATH,
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      ...setup.env,
    };
    open.add(this);
  }

  write(files: NonNullable<SandboxSetup['files']>): void {
    this.repo.write(files);
    const scripts = Object.entries(files).flatMap(([name, body]) =>
      String(body).startsWith('#!') ? name : [],
    );
    if (scripts.length > 0) execFileSync('chmod', ['+x', ...scripts], { cwd: this.dir });
  }

  /** From here on, its files belong to a user other than root, who also runs its commands. */
  leaveRoot(): void {
    this.uid = handOver(this.dir, this.home.dir);
    if (this.uid === undefined) return;
    // Root's own Node may lie in a home that nobody else can enter.
    const node = join(this.home.dir, 'node-bin/node');
    cpSync(process.execPath, node);
    this.env.PATH = `${dirname(node)}:${this.env.PATH}`;
  }

  read(name: string): string {
    return readFileSync(join(this.dir, name), 'utf8');
  }

  has(name: string): boolean {
    return existsSync(join(this.dir, name));
  }

  async run(
    file: string,
    args: readonly string[],
    { input = '', env, cwd = this.dir, timeout = 110_000 }: RunOptions = {},
  ): Promise<Finished> {
    const child = spawn(file, args, {
      cwd,
      env: { ...this.env, ...env },
      timeout,
      uid: this.uid,
      gid: this.uid,
    });
    child.stdin.on('error', () => {}).end(input);
    const exited = new Promise<number | null>((resolve, reject) =>
      child.on('close', resolve).on('error', reject),
    );
    const [stdout, stderr, code] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      exited,
    ]);
    return { code, stdout, stderr };
  }

  get bin(): string {
    return join(this.dir, 'node_modules/.bin/prebrief');
  }

  prebrief(args: readonly string[], options?: RunOptions): Promise<Finished> {
    return this.run(this.bin, args, options);
  }

  /**
   * Sends a payload through the command hook, and gives its output with the model's and the user's
   * text.
   */
  async hook(event: string, fields: object = {}, env: RunOptions['env'] = {}) {
    const input = JSON.stringify({
      session_id: 's1',
      cwd: this.dir,
      hook_event_name: event,
      ...fields,
    });
    const { code, stdout, stderr } = await this.prebrief(['hook'], { input, env });
    if (code !== 0 || stderr !== '') throw new Error(`The hook exited with ${code}: ${stderr}`);
    const output = JSON.parse(stdout || '{}');
    return {
      output,
      model: String(output.hookSpecificOutput?.additionalContext ?? ''),
      user: String(output.systemMessage ?? ''),
    };
  }

  /** The Prebrief processes that were started from this sandbox's own files. */
  processes(): RunningProcess[] {
    return runningProcesses().filter(
      ({ command }) =>
        /(session|worker)\.cjs|\.entry\.js/.test(command) &&
        [this.dir, this.home.dir].some((dir) => command.includes(dir)),
    );
  }

  sessionPids(): number[] {
    return this.processes().flatMap(({ pid, command }) =>
      command.includes('session.cjs') ? pid : [],
    );
  }

  /** The sessions' sockets, and any lock that was left. */
  sockets(): string[] {
    const folder = join(this.home.dir, `prebrief-${this.uid ?? process.getuid?.()}`);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return names.filter((name) => !name.includes('.main')).map((name) => join(folder, name));
  }

  remove(): void {
    for (const close of this.closers.splice(0)) close();
    for (const pid of this.sessionPids()) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    }
    this.repo.remove();
    this.home.remove();
    open.delete(this);
  }
}

/** Fills a temporary folder as an earlier command would have, if the run's set-up has run one. */
export function copyCompiledCode(tmpdir: string): void {
  const prepared = join(installedModules(), '../tmp');
  if (existsSync(prepared)) cpSync(prepared, tmpdir, { recursive: true });
}

export async function createSandbox(setup: SandboxSetup = {}): Promise<Sandbox> {
  const sandbox = new Sandbox(setup);
  const settings = {
    ...setup.settings,
    additionalContext: setup.context && { ...setup.context, ...NO_PRESET },
  };
  sandbox.write({
    '.gitignore': 'node_modules\n',
    ...(setup.install !== false && { 'package.json': { private: true, type: 'module' } }),
    ...((setup.context || setup.settings) && { '.claude/settings.json': settings }),
    ...setup.files,
  });
  if (setup.install !== false)
    cpSync(installedModules(), join(sandbox.dir, 'node_modules'), {
      recursive: true,
      verbatimSymlinks: true,
    });
  if (setup.install !== false) copyCompiledCode(sandbox.home.dir);
  if (setup.transport) {
    const { code, stderr } = await sandbox.prebrief(['init', '--yes']);
    if (code !== 0) throw new Error(`init failed: ${stderr}`);
  }
  if (setup.transport === 'command')
    rmSync(join(sandbox.dir, '.claude/skills'), { recursive: true });
  sandbox.repo.commit('Initial commit');
  return sandbox;
}

export const openSandboxes = (): Sandbox[] => [...open];

export function removeSandboxes(): void {
  for (const sandbox of open) sandbox.remove();
}

/** For the end of a script. Under Vitest, the files in `setup/` clean up. */
export function removeEverything(): void {
  removeSandboxes();
  removeInstalledModules();
}
