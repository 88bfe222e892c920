import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Row, ratioRow } from '../bench/rows.js';
import { measureTestFeedback, type Timings, timeFeedback } from '../bench/test-feedback.js';
import { checkOut } from './projects/checkout.js';
import { SIGNAL_POLYFILL } from './projects/open.js';

/** Every test file of the project imports it, so this is selection's worst case. */
const FILE = 'src/equality.ts';

async function measureRealProject(): Promise<Timings> {
  const project = checkOut(SIGNAL_POLYFILL);
  const sound = readFileSync(join(project.dir, FILE), 'utf8');
  const broken = sound.replace('Object.is(a, b)', '!Object.is(a, b)');
  return timeFeedback(project, project.env, () => ({ path: FILE, sound, broken })).finally(project.remove);
}

const rows = (name: string, { warmMs, redMs, coldMs }: Timings): Row[] => [
  ratioRow(`A green edit ÷ a cold \`vitest related\`, ${name}`, warmMs, coldMs, 0.3),
  ratioRow(`A red edit with its before-run ÷ the same, ${name}`, redMs, coldMs, 2.5),
];

export const speedRows = async (): Promise<Row[]> => [
  ...rows(SIGNAL_POLYFILL.name, await measureRealProject()),
  ...rows('200 generated test files', await measureTestFeedback()),
];
