import { setTimeout as sleep } from 'node:timers/promises';
import { findProject } from '@prebrief/claude-code';
import { cliCommand, plain } from '@prebrief/runtime';
import { cliDir } from '../installation.js';
import { type LiveSession, liveSessions, recordsOf } from '../manage/sessions.js';
import { describeRecord } from './record.js';
import { say } from './terminal.js';

const POLL_MS = 250;

interface Options {
  follow?: boolean;
  json?: boolean;
  session?: string;
}

const remark = (text: string): void => void process.stderr.write(`${plain(text)}\n`);

const listOf = (title: string, sessions: readonly LiveSession[]): string =>
  sessions.length === 0
    ? ''
    : `\n${title}:${sessions.map((each) => `\n  ${each.sessionId}  ${each.projectDir}`).join('')}`;

/** Prints the session's events, and with `follow` goes on until it ends. */
async function print(session: LiveSession, { follow, json }: Options): Promise<void> {
  for (let after = 0; ; await sleep(POLL_MS)) {
    const records = await recordsOf(session, after);
    if (!records) return remark(`Session ${session.sessionId} has ended.`);
    const lost = (records.at(-1)?.sequence ?? after) - after - records.length;
    if (lost > 0) remark(`${lost} earlier events are no longer kept.`);
    for (const record of records)
      say(json ? JSON.stringify({ sessionId: session.sessionId, ...record }) : `\n${describeRecord(record)}`);
    after = records.at(-1)?.sequence ?? after;
    if (!follow) return;
  }
}

export async function log(options: Options): Promise<void> {
  const { follow, session: id } = options;
  const projectDir = findProject(process.cwd(), process.env);
  for (let isWaiting = false; ; await sleep(POLL_MS * 2)) {
    const all = await liveSessions();
    const [session, ...others] = all.filter((each) =>
      id ? each.sessionId.startsWith(id) : each.projectDir === projectDir,
    );
    if (session) {
      remark(`Session ${session.sessionId} in ${session.projectDir}${listOf('Also live, for --session', others)}`);
      await print(session, options);
      if (!follow || id) return;
    } else if (!follow || id) {
      const next = `A log is kept only while its session runs. Start Claude Code, or try: ${cliCommand({ projectDir, cliDir })} preview SessionStart`;
      throw new Error(
        `No session ${id ? `"${id}" is live` : `is live in ${projectDir}`}. ${next}${listOf('Live, for --session', all)}`,
      );
    } else if (!isWaiting) remark(`Waiting for a session in ${projectDir}. Ctrl-C stops.`);
    isWaiting = !session;
  }
}
