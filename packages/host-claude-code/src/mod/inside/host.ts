// The part of the host's interface for mods that Prebrief uses.

export type Fields = Record<string, unknown>;
export type Next = ((event: Fields) => Promise<Fields>) & { signal: AbortSignal };
type Hook = ($: Host, event: Fields, next: Next) => Promise<Fields>;
export type On = ((name: string, hook: Hook) => void) &
  ((name: string, matcher: Fields, hook: Hook) => void);
export type Elements = Record<'Box' | 'Text' | 'Button', unknown>;

export interface Host {
  clock: { after(ms: number, callback: () => void): unknown };
  command: { register(command: Fields): Promise<unknown> };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value?: string): Promise<unknown>;
  };
  fs: {
    stat(path: string): Promise<{ size: number; mtimeMs: number }>;
    exists(path: string): Promise<boolean>;
  };
  http: { fetch(url: string, init: Fields): Promise<{ ok: boolean; text: string }> };
  plugin: { root: string };
  process: { run(argv: string[], init: Fields): Promise<{ stdout: string }> };
  prompt: { submit(prompt: { text: string }): Promise<unknown> };
  session: Record<'id' | 'cwd' | 'root', () => Promise<string>> & {
    surfaces(): Promise<string[]>;
    messages(form: { as: 'api'; agentId?: unknown }): Promise<Fields[]>;
  };
  state: { get(ref: { plugin: string; key: string }): Promise<{ value?: unknown }> };
  ui: {
    log(text: string): void;
    ask(question: string, options: Fields): Promise<string>;
    open(pane: Fields): Promise<{ isPlaced: boolean }>;
    resolve(event: Fields): Elements;
    invalidate(event: 'ui.render'): void;
  };
}
