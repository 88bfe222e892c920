// Reads the decisions that a script states, and comes to one ruling.
import { HOOK_EVENTS, type HookEventName } from '@prebrief/core';
import type { Documents } from './documents.js';
import { clip, type Flaws, invalid, missing, oneLine } from './flaws.js';
import type { ScriptRun } from './run.js';
import { answersDialog, isObject, type Output, outputSchema } from './schema.js';

const STRICTEST_FIRST = ['deny', 'defer', 'ask', 'allow', 'continue_with_feedback'] as const;

/** A decision with its reason. */
export interface Ruling {
  decision: (typeof STRICTEST_FIRST)[number];
  reason?: string;
}

/** The words that each field takes without a warning. */
export const EXACT_WORDS = {
  decision: ['block', 'approve', 'continue', 'continue_with_feedback'],
  permissionDecision: ['allow', 'deny', 'ask', 'defer'],
};

/** The decision that a word stands for, whatever its case, spacing and synonym. */
function meaningOf(word: string): Ruling['decision'] | 'continue' | undefined {
  const plain = word
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[.!]$/, '')
    .replace(/^(denied|block|blocked|reject|rejected|abort)$/, 'deny')
    .replace(/^approve$/, 'allow')
    .replace(/.?with.?feedback$/, '_with_feedback');
  return plain === 'continue' ? plain : STRICTEST_FIRST.find((each) => each === plain);
}

/** The rulings on one level of a document. `all` has both, since a reason may be on the other. */
export function readRulings(
  level: Output,
  all: Output,
  event: HookEventName,
  flaws: Flaws,
): Ruling[] {
  const { permission: takesPermission, deny } = HOOK_EVENTS[event];
  return (['permissionDecision', 'decision'] as const).flatMap((field) => {
    const word = level[field];
    if (word === undefined) return [];
    const decision = meaningOf(word);
    const wrongWord = invalid(`${field} must be ${outputSchema.shape[field].unwrap().description}`);
    if (!decision) return flaws.fail(wrongWord);

    const isPermissionWord = EXACT_WORDS.permissionDecision.includes(word);
    if (field === 'permissionDecision' && !takesPermission) {
      flaws.warn(invalid(`permissionDecision is for PreToolUse; ${event} takes decision`));
    } else if (field === 'decision' && event === 'PreToolUse' && isPermissionWord) {
      flaws.warn(missing('hookSpecificOutput structure'));
    } else if (!EXACT_WORDS[field].includes(word)) flaws.warn(wrongWord);

    if (decision === 'continue' || (decision === 'allow' && !takesPermission)) return [];
    if ((decision === 'ask' || decision === 'defer') && !takesPermission) {
      return flaws.fail(invalid(`${decision} has no effect on ${event}`));
    }
    if (decision === 'continue_with_feedback' && deny !== 'feedback') {
      const why = `${decision} was read as continue, since ${event} follows no tool call`;
      return flaws.warn(invalid(why));
    }
    const reasons = [all.permissionDecisionReason, all.reason];
    if (field === 'decision') reasons.reverse();
    return { decision, reason: reasons.find((each) => each?.trim()) };
  });
}

/** Among equally strict rulings, the first that gives a reason. */
function strictest(rulings: readonly Ruling[]): Ruling | undefined {
  const equals = STRICTEST_FIRST.map((decision) =>
    rulings.filter((ruling) => ruling.decision === decision),
  ).find(({ length }) => length > 0);
  return equals?.find(({ reason }) => reason) ?? equals?.[0];
}

const DENY =
  /(decision|permission|behavior)[\\"']{0,3}\s*:[\s[\\"']*(deny|denied|block|blocked)\b/i;
/** A reason may hold unescaped quotes, so it ends only at one before a brace or the next key. */
const REASON =
  /reason["']?\s*:\s*(["'])(.*?)(?:(?<!\\)\1\s*(?:\}|,\s*(?:\}|["']\w+["']\s*:)|$)|$)/is;

/** A deny in text that can't be read as hook output, such as JSON with an unescaped quote. */
export function salvageDeny(text: string): Ruling[] {
  if (!DENY.test(text)) return [];
  const reason = REASON.exec(text)?.[2]?.replaceAll('\\n', '\n').replaceAll('\\"', '"').trim();
  return [{ decision: 'deny', reason }];
}

/** Twice the usual budget. An endless reason must not make the result too large to carry a deny. */
const LONGEST_REASON = 20_000;

/** Comes to one ruling from all that a script stated, and from its exit code. */
export function decide(
  stated: readonly Ruling[],
  run: ScriptRun,
  found: Documents,
  fields: Output,
  event: HookEventName,
  flaws: Flaws,
): Ruling | undefined {
  const canBlock = HOOK_EVENTS[event].deny !== undefined;
  const byExit: Ruling[] =
    run.exitCode === 2 && canBlock ? [{ decision: 'deny', reason: run.stderr.trim() }] : [];
  const ruling = strictest([...stated, ...byExit]);
  noteExitCode(run, found, ruling, flaws);

  if (ruling?.decision === 'allow') {
    if (!flaws.failed && !allowsExactly(found, event)) {
      flaws.fail('returned an allow that was not followed, since an allow is never repaired');
    }
    return flaws.failed ? undefined : ruling;
  }
  if (ruling?.decision !== 'deny') return ruling;
  if (!canBlock) {
    flaws.warn(`asked to block ${event}, which can't be blocked`);
    return undefined;
  }

  let reason = [ruling.reason, fields.systemMessage, fields.stopReason].find((each) =>
    each?.trim(),
  );
  if (!reason) {
    const isStated = stated.some(({ decision }) => decision === 'deny');
    const field = event === 'PreToolUse' ? 'permissionDecisionReason' : 'reason';
    flaws.warn(missing(isStated ? field : 'a reason on stderr'));
    reason = (!isStated && found.text) || `Blocked by ${run.script}.`;
  }
  return { decision: 'deny', reason: clip(reason, LONGEST_REASON) };
}

/**
 * Whether the whole output is one document with the right word in the right place. Among other
 * text, an allow may be something that the script only quoted.
 */
function allowsExactly({ documents, text }: Documents, event: HookEventName): boolean {
  const { decision, hookSpecificOutput } = documents[0] ?? {};
  const specific = isObject(hookSpecificOutput) ? hookSpecificOutput : {};
  if (text || documents.length > 1 || (specific.hookEventName ?? event) !== event) return false;
  if (answersDialog(event)) {
    return isObject(specific.decision) && specific.decision.behavior === 'allow';
  }
  return specific.permissionDecision === 'allow' || decision === 'approve';
}

/** Any code but 0 and 2 is a failure, unless the script has denied before it. */
function noteExitCode(
  { exitCode = 0, stderr }: ScriptRun,
  { documents }: Documents,
  ruling: Ruling | undefined,
  flaws: Flaws,
): void {
  if (exitCode === 0 || exitCode === 2) return;
  const lines = stderr.trim().split('\n');
  const cause = lines.find((line) => /^\w*(Error|Exception)\b/.test(line)) ?? lines.at(-1);
  const exit = `exited with code ${exitCode}${cause ? ` (${oneLine(cause, 200)})` : ''}`;
  const advice = '. Exit with 0, or with 2 to block';
  if (ruling?.decision === 'deny') flaws.warn(`${exit} after its deny${advice}`);
  else if (documents.length > 0) flaws.fail(`${exit} after its JSON output${advice}`);
  else flaws.fail(`returned no JSON output and ${exit}${advice}`);
}
