import type { ContextBlock } from '@prebrief/core';
import { visibleLine } from '@prebrief/kit/text';
import type { Relation } from './branch.js';
import type { Check } from './checks.js';
import type { PullRequest, Reviews } from './pull-request.js';
import type { Status } from './status.js';

const MOST_FAILING = 20;
const MOST_NAMES = 10;

/** HEAD's own hash is left out, so that each further local commit doesn't count as news. */
const RELATIONS: Record<Relation, { detail: string; brief: string }> = {
  same: { detail: 'the local HEAD', brief: '' },
  older: { detail: 'older than the local HEAD, whose new commits they do not cover', brief: ' on an older commit' },
  newer: { detail: 'newer than the local HEAD', brief: ' on a newer commit' },
  other: { detail: 'not in the history of the local HEAD', brief: ' on another commit' },
};

const names = (all: readonly string[], most = MOST_NAMES): string =>
  [
    ...all.slice(0, most).map((name) => visibleLine(name, 60)),
    ...(all.length > most ? [`${all.length - most} more`] : []),
  ].join(', ');

const stateOf = ({ merged_at, state, draft }: PullRequest): string =>
  merged_at ? 'merged' : state === 'open' && draft ? 'draft' : visibleLine(state);

export function statusBlock({ branch, pull, checks }: Status, relation: Relation): ContextBlock {
  const inState = (state: Check['state']): Check[] => checks.all.filter((check) => check.state === state);
  const [failing, pending] = [inState('failing'), inState('pending')];
  const counts = (['failing', 'pending', 'passed', 'skipped'] as const)
    .flatMap((state) => (inState(state).length > 0 ? `${inState(state).length} ${state}` : []))
    .join(', ');
  const lines = [
    `Branch: ${visibleLine(branch)}`,
    ...(pull ? pullLines(pull) : ['Pull request: none']),
    `Checks: ${counts || 'none'}, for commit ${checks.sha.slice(0, 7)} (${RELATIONS[relation].detail})`,
    checks.incomplete && 'Some checks are missing: the token may not read them.',
    pending.length > 0 && `Pending: ${names(pending.map(({ name }) => name))}`,
    ...failing.slice(0, MOST_FAILING).flatMap(failureLines),
    failing.length > MOST_FAILING && `Failing, not listed: ${failing.length - MOST_FAILING}`,
  ];
  const verdict =
    failing.length > 0
      ? `CI failing (${names(
          failing.map(({ name }) => name),
          3,
        )})`
      : verdictOf(checks, pending);
  return {
    id: 'ci-status',
    type: 'ci_status',
    label: 'Pull request and CI',
    content: lines.filter(Boolean).join('\n'),
    summary: [pull && `PR #${pull.number} ${briefly(pull)}`, verdict + RELATIONS[relation].brief]
      .filter(Boolean)
      .join(' with '),
    display: 'both',
    untrusted: true,
    reference: visibleLine(pull?.html_url ?? failing[0]?.url ?? '') || undefined,
  };
}

function verdictOf({ all, incomplete }: Status['checks'], pending: readonly Check[]): string {
  if (pending.length > 0) return 'CI running';
  if (incomplete) return 'CI not readable with this token';
  return all.some(({ state }) => state === 'passed') ? 'CI passing' : 'no checks run';
}

function briefly(pull: PullRequest & { reviews: Reviews }): string {
  if (stateOf(pull) !== 'open') return stateOf(pull);
  if (pull.reviews.changesRequested.length > 0) return 'needing changes';
  return pull.reviews.approved.length > 0 ? 'approved' : 'open';
}

function pullLines(pull: PullRequest & { reviews: Reviews }): string[] {
  const { changesRequested, approved, awaited } = pull.reviews;
  const reviews = Object.entries({
    'changes requested by': changesRequested,
    'approved by': approved,
    'waiting for': awaited,
  })
    .flatMap(([what, who]) => (who.length > 0 ? `${what} ${names(who)}` : []))
    .join('; ');
  return [
    `Pull request: #${pull.number} "${visibleLine(pull.title)}" (${stateOf(pull)}, into ${visibleLine(pull.base.ref)})`,
    `URL: ${visibleLine(pull.html_url)}`,
    `Reviews: ${reviews || 'none'}`,
  ];
}

function failureLines({ name, conclusion, title, url, annotations, annotationCount }: Check): string[] {
  const heading = `Failing: ${visibleLine(name)} (${visibleLine(conclusion).replaceAll('_', ' ')})`;
  const unlisted = annotationCount - annotations.length;
  return [
    [heading, visibleLine(title ?? ''), visibleLine(url ?? '', 500)].filter(Boolean).join(' - '),
    ...annotations.map(
      ({ path, start_line, annotation_level, message }) =>
        `  ${visibleLine(`${path}:${start_line} ${annotation_level ?? 'notice'}`)}: ${visibleLine(message ?? '', 500)}`,
    ),
    ...(unlisted > 0 ? [`  Annotations not listed: ${unlisted}`] : []),
  ];
}
