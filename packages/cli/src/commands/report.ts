import { plain } from '@prebrief/runtime';
import type { Report } from '../session/event-log.js';
import { bold, dim, indent, table } from './terminal.js';

const section = (title: string, text: string | undefined): string[] => [
  bold(title),
  indent(text ? plain(text) : dim('(nothing)')),
  '',
];

/** One event for a person: what each audience got, each provider's time, size and outcome, and what was left out. */
export function describeReport({ user, model, decision, reason, runs, omissions }: Report): string {
  const [header = '', ...rows] = table([
    ['Provider', 'Outcome', 'Time', 'Size'],
    ...runs.map(({ provider, outcome, ms, size }) => [
      plain(provider),
      outcome,
      `${Math.round(ms)} ms`,
      `${size} chars`,
    ]),
  ]).split('\n');
  const providers = rows.flatMap((row, index) => [row, ...(runs[index]?.notes ?? []).map((note) => dim(`  ${note}`))]);
  const cuts = omissions.map(
    ({ label, source, why, reference }) => `${label} (${source}): ${why}${reference ? `; whole at ${reference}` : ''}`,
  );
  return [
    ...section('The user sees', user),
    ...section(`The model gets${model ? ` (${model.length} characters)` : ''}`, model),
    ...(decision === 'continue' ? [] : section('Decision', reason ? `${decision}: ${reason}` : decision)),
    ...(cuts.length > 0 ? section('Cut or skipped', cuts.join('\n')) : []),
    ...(runs.length > 0 ? [bold(header), ...providers] : ['No entry listens to this event, or no matcher fits it.']),
  ].join('\n');
}
