import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** This user's folder for what outlives a session. */
export const keptFolder = (kind: 'code' | 'feedback' | 'running'): string =>
  join(process.env.PREBRIEF_RUNTIME_DIR || tmpdir(), `prebrief-${kind}-${process.getuid?.() ?? process.env.USERNAME}`);
