// Sends seeded events through the hook client's own code to an installed Prebrief, and maltreats its processes meanwhile.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { deliver } from '../../packages/cli/src/hook/deliver.js';
import { createSandbox, removeEverything } from '../rig/sandbox.js';
import { seeded } from '../verdicts/edits/random.js';
import { CONTEXT, FILES, oneIn, type Planned, plan, SECRET, TOKEN } from './events.js';

const number = (value: string) => ({ type: 'string', default: value }) as const;
const { values } = parseArgs({ options: { events: number('5000'), seed: number('1'), rarity: number('60') } });
const [total, rarity] = [Number(values.events), Number(values.rarity)];
const random = seeded('stress', values.seed);

const sandbox = await createSandbox({ context: CONTEXT, files: FILES, env: { DEPLOY_TOKEN: SECRET } });
const dist = join(sandbox.dir, 'node_modules/prebrief/dist');
const target = {
  host: 'claude-code',
  dist,
  sessionId: 'stress',
  projectDir: sandbox.dir,
  endsSession: false,
  isTaken: false,
};
// The client is built as CommonJS, and takes the session's environment from its own process.
Object.assign(globalThis, { require: createRequire(import.meta.url) });
process.env = { ...sandbox.env, CLAUDE_PROJECT_DIR: sandbox.dir };

const counts = {
  events: 0,
  mustDeny: 0,
  byOwnRule: 0,
  harmlessBlocked: 0,
  redacted: 0,
  killed: 0,
  stalled: 0,
  paused: 0,
  floods: 0,
};
const lost: string[] = [];
const leaks: string[] = [];
const stopped = new Set<number>();

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended by itself.
  }
}

function maltreat(kind: string, how: string, dice: string): void {
  const { pid } = seeded(dice).pick(sandbox.processes().filter(({ command }) => command.includes(kind))) ?? {};
  if (!pid) return;
  counts[how === 'kill' ? 'killed' : 'stalled']++;
  signal(pid, how === 'kill' ? 'SIGKILL' : 'SIGSTOP');
  if (how === 'freeze') stopped.add(pid);
  if (how === 'stall') setTimeout(signal, 1000, pid, 'SIGCONT');
}

/** As when a laptop's lid is closed: all processes stand still for longer than any default deadline. */
function pauseAll(): void {
  counts.paused++;
  for (const { pid } of sandbox.processes()) {
    signal(pid, 'SIGSTOP');
    stopped.add(pid);
    setTimeout(signal, 8000, pid, 'SIGCONT');
  }
}

function checkForLeaks(text: string, where: string): void {
  const pieces = [SECRET, TOKEN.slice(4)].flatMap((secret) => [secret.slice(0, 10), secret.slice(-10)]);
  if (pieces.some((piece) => text.includes(piece))) leaks.push(where);
}

async function send({ payload, mustDeny }: Planned): Promise<void> {
  const id = counts.events++;
  const value = { session_id: 'stress', cwd: sandbox.dir, tool_use_id: `call-${id}`, ...payload };
  const output = await deliver(target, JSON.stringify(value));
  const { decision, reason, hookSpecificOutput: specific } = JSON.parse(output);
  const isDenied = decision === 'block' || specific?.permissionDecision === 'deny';
  const where = `${id} ${payload.hook_event_name} ${payload.tool_name ?? ''}: ${output.slice(0, 400)}`;
  counts.mustDeny += Number(mustDeny);
  counts.byOwnRule += Number(mustDeny && /Refused/.test(reason ?? specific?.permissionDecisionReason));
  counts.harmlessBlocked += Number(isDenied && !mustDeny);
  counts.redacted += Number(/redacted/i.test(output));
  if (mustDeny && !isDenied) lost.push(where);
  checkForLeaks(output, where);
}

const HARMS = ['kill', 'kill', 'kill', 'kill', 'kill', 'stall', 'stall', 'freeze', 'pause'];
const started = performance.now();
try {
  for (let round = 0; counts.events < total; round++) {
    const isFlood = oneIn(random, rarity);
    const size = Math.min(isFlood ? 40 : (random.pick([1, 2, 4, 8]) ?? 1), total - counts.events);
    counts.floods += Number(isFlood);
    const sent = Promise.all(Array.from({ length: size }, () => send(plan(random, rarity))));
    if (oneIn(random, Math.ceil(rarity / 4))) {
      const victim = oneIn(random, 3) ? 'session.cjs' : 'worker.cjs';
      const harm = [victim, random.pick(HARMS) ?? 'kill', `${values.seed}/${round}`] as const;
      await new Promise((resolve) => setTimeout(resolve, random.pick([0, 2, 10, 40])));
      if (harm[1] === 'pause') pauseAll();
      else maltreat(...harm);
    }
    await sent;
  }
  checkForLeaks((await sandbox.prebrief(['log', '--json'])).stdout, 'the log');
} finally {
  for (const pid of stopped) if (sandbox.processes().some((each) => each.pid === pid)) signal(pid, 'SIGKILL');
  removeEverything();
}

const seconds = Math.round((performance.now() - started) / 1000);
console.log(JSON.stringify({ seed: values.seed, ...counts, seconds, lost, leaks }, null, 2));
process.exit(lost.length + leaks.length > 0 ? 1 : 0);
