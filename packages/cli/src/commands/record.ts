import { plain } from '@prebrief/runtime';
import type { EventRecord } from '../session/event-log.js';
import { describeReport } from './report.js';
import { bold, dim, indent } from './terminal.js';

/** Such as `PreToolUse Bash at 14:03:22`. */
export function recordHeading({ time, event, tools, agent }: EventRecord): string {
  const clock = new Date(time).toTimeString().slice(0, 8);
  return plain([event, tools?.join(', '), agent && `in subagent ${agent}`, 'at', clock].filter(Boolean).join(' '));
}

/** One event of a live session. One that came to nothing takes one line. */
export function describeRecord(record: EventRecord): string {
  const heading = `${recordHeading(record)}, through the ${record.door === 'mod' ? 'mod' : 'command hook'}`;
  const isIdle = record.runs.length === 0 && !record.model && !record.user;
  return isIdle ? dim(`${heading}: no entry listens`) : `${bold(heading)}\n${indent(describeReport(record))}`;
}
