import { setTimeout as sleep } from 'node:timers/promises';
import { type LiveSession, liveSessions, recordsOf } from '../daemon/live-sessions.js';
import type { Project } from '../settings/project.js';
import { remark, say, sayJson, withoutSpinner } from '../terminal/output.js';
import { describeRecord } from '../terminal/report.js';
import type { PrebriefCommand } from './command.js';

const POLL_MS = 250;

interface Options {
  follow?: boolean;
  json?: boolean;
  session?: string;
}

function othersText(sessions: readonly LiveSession[]): string {
  const lines = sessions.map(({ sessionId, projectDir }) => `\n  ${sessionId}  ${projectDir}`);
  return lines.length > 0 ? `\nAlso live, for --session:${lines.join('')}` : '';
}

/** Prints the session's events, and with `follow` goes on until it ends. */
async function print(session: LiveSession, { follow, json }: Options): Promise<void> {
  const { sessionId } = session;
  for (let printed = 0; ; await sleep(POLL_MS)) {
    const records = await recordsOf(session, printed);
    if (!records) return remark(`Session ${sessionId} has ended.`);
    const latest = records.at(-1)?.sequence ?? printed;
    const lost = latest - printed - records.length;
    if (lost > 0) remark(`${lost} earlier events are no longer kept.`);
    for (const record of records) {
      if (json) sayJson({ sessionId, ...record }, 0);
      else say('', describeRecord(record));
    }
    printed = latest;
    if (!follow) return;
  }
}

async function log({ dir, cli }: Project, options: Options): Promise<void> {
  const { follow, session: id } = options;
  const waitsForMore = follow && !id;
  for (let isWaiting = false; ; await sleep(POLL_MS * 2)) {
    const all = await liveSessions();
    const [session, ...others] = all.filter((each) =>
      id ? each.sessionId.startsWith(id) : each.projectDir === dir,
    );
    if (session) {
      remark(`Session ${session.sessionId} in ${session.projectDir}${othersText(others)}`);
      await print(session, options);
      if (!waitsForMore) return;
    } else if (!waitsForMore) {
      throw new Error(
        `No session ${id ? `"${id}" is live` : `is live in ${dir}`}. A log is kept only while its session runs. Start your coding agent, or try: ${cli} preview SessionStart${othersText(all)}`,
      );
    } else if (!isWaiting) remark(`Waiting for a session in ${dir}. Ctrl-C stops.`);
    isWaiting = !session;
  }
}

export const logCommand = (program: PrebriefCommand) =>
  program
    .command('log')
    .description('show what a running session was given, event by event')
    .option('-f, --follow', 'keep printing, and wait for a session if there is none')
    .option(
      '--session <id>',
      "show the session whose id starts so, in place of the project's latest",
    )
    .option('--json', 'print one line of JSON for each event')
    .examples('', '--follow')
    .projectAction((project, options: Options) => withoutSpinner(() => log(project, options)));
