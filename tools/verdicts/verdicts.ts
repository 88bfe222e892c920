import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { TABLE_HEAD, tableLine } from '../bench/rows.js';
import { casesOf } from './cases.js';
import { tryEdit } from './product/trial.js';
import { checkOut } from './projects/checkout.js';
import { HELD_OUT } from './projects/held-out.js';
import { OPEN } from './projects/open.js';
import type { Project } from './projects/project.js';
import { account, meetsTargets, type Result, table } from './report.js';
import { newFailures, score } from './score.js';
import { speedRows } from './speed.js';

const MEMORY_BYTES = 4 * 2 ** 30;

const { values } = parseArgs({
  options: {
    project: { type: 'string', multiple: true, default: [] },
    edit: { type: 'string', multiple: true, default: [] },
    seed: { type: 'string', default: '1' },
    'held-out': { type: 'boolean', default: false },
    'oracle-only': { type: 'boolean', default: false },
    speed: { type: 'boolean', default: false },
  },
});

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new Error(`"${text}" is not a whole number.`);
  return Number(text);
}

const seed = whole(values.seed);
const ids = values.edit.map(whole);

function chosenProjects(): readonly Project[] {
  const group = values['held-out'] ? HELD_OUT : OPEN;
  const names = group.map(({ name }) => name);
  const unknown = values.project.find((name) => !names.includes(name));
  if (unknown) throw new Error(`"${unknown}" is not one of ${names.join(', ')}.`);
  return group.filter(({ name }) => values.project.length === 0 || values.project.includes(name));
}

async function judge(project: Project): Promise<Result[]> {
  const checkout = checkOut(project);
  try {
    const cases = await casesOf(project, checkout.texts(), seed, ids);
    const unknown = ids.find((id) => !cases.some(({ edit }) => edit.id === id));
    if (unknown !== undefined) throw new Error(`${project.name} has no edit ${unknown}.`);
    const breaking = cases.filter((each) => newFailures(each).length > 0);
    console.error(`${project.name}: ${cases.length} edits, of which ${breaking.length} break something`);
    if (values['oracle-only']) return [];

    const results: Result[] = [];
    for (const each of cases) {
      const trial = await tryEdit(checkout, each.edit);
      const result = { ...each, ...score(each, trial), project: project.name, trial };
      results.push(result);
      if (result.disagreement || trial.touched.length > 0 || ids.length > 0) {
        console.log(`${account(result, `--seed ${seed}${values['held-out'] ? ' --held-out' : ''}`)}\n`);
      }
      if (ids.length > 0) console.log(`${trial.said}\n`);
    }
    return results;
  } finally {
    checkout.remove();
  }
}

async function measureAgreement(): Promise<boolean> {
  const results: Result[] = [];
  for (const project of chosenProjects()) results.push(...(await judge(project)));
  if (results.length > 0) {
    console.log(`${values['held-out'] ? 'Held-out' : 'Open'} projects, seed ${seed}\n\n${table(results)}`);
  }
  return meetsTargets(results);
}

async function measureSpeed(): Promise<boolean> {
  const rows = await speedRows();
  console.log([TABLE_HEAD, ...rows.map(tableLine)].join('\n'));
  return rows.every(({ met }) => met);
}

// Every test process inherits it, the product's too: a mutation can allocate without end.
execFileSync('prlimit', [`--pid=${process.pid}`, `--data=${MEMORY_BYTES}`]);
console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}\n`);
process.exitCode = (await (values.speed ? measureSpeed() : measureAgreement())) ? 0 : 1;
