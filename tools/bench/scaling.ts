import { writePast } from './command-hook.js';
import { memoryOf } from './footprint.js';
import { benchProject, GIT } from './project.js';
import { megabytes, type Row, ratioRow } from './rows.js';
import { openSession } from './socket.js';
import { interleave, timed } from './timing.js';

type Measure = () => Promise<number>;

async function tenfold(what: string, base: number, make: (size: number) => Promise<Measure>): Promise<Row> {
  const time = await interleave(15, { small: await make(base), large: await make(base * 10) });
  return ratioRow(`Ten times the ${what}`, time('large'), time('small'), 10);
}

async function prompts(context: object, files?: number, changed?: number): Promise<Measure> {
  const send = openSession(await benchProject({ context }, files, changed));
  return () => timed(() => send('UserPromptSubmit', { prompt: 'Carry on' }));
}

/** Ten sessions in one project against one: a prompt to each at once, and their memory. */
async function sessions(): Promise<Row[]> {
  const open = async (count: number) => {
    const sandbox = await benchProject({ context: { onUserPromptSubmit: GIT } });
    const sends = Array.from({ length: count }, (_, index) => openSession(sandbox, `bench${index}`));
    const prompt = () => Promise.all(sends.map((send) => send('UserPromptSubmit', { prompt: 'Carry on' })));
    return { sandbox, measure: () => timed(prompt) };
  };
  const [one, ten] = [await open(1), await open(10)];
  const time = await interleave(15, { one: one.measure, ten: ten.measure });
  const rows = [ratioRow('Ten times the sessions (10), a prompt to each at once', time('ten'), time('one'), 10)];
  if (process.platform !== 'linux') return rows;
  const [small, large] = [memoryOf(one.sandbox, 'Pss'), memoryOf(ten.sandbox, 'Pss')];
  return [...rows, ratioRow('Their memory, with shared pages counted once', large, small, 10, megabytes)];
}

export async function scaling(): Promise<Row[]> {
  const notes = (count: number) =>
    Array.from({ length: count }, (_, index) => ({ provider: 'file', text: `Note ${index}` }));
  return [
    await tenfold('files (10,000), a prompt at the socket', 1000, (files) =>
      prompts({ onUserPromptSubmit: GIT }, files),
    ),
    await tenfold('changed files (1,000), a prompt at the socket', 100, (changed) =>
      prompts({ onUserPromptSubmit: GIT }, 1000, changed),
    ),
    await tenfold('entries (100), a prompt at the socket', 10, (count) =>
      prompts({ onUserPromptSubmit: notes(count) }),
    ),
    await tenfold('payload (5 MB), through the command hook', 500_000, (bytes) => writePast(1, bytes)),
    ...(await sessions()),
  ];
}
