// This is not in client.ts, because the published types must not refer to simple-git.

/** Where git runs, and with which environment. A provider's context can be passed as it is. */
export interface Place {
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
  signal?: AbortSignal;
}
