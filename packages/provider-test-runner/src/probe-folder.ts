import { fileURLToPath } from 'node:url';

/** The probe's files. The path is the same from `src` and from `dist`. */
export const PROBE_FOLDER: string = fileURLToPath(new URL('../probe', import.meta.url));
