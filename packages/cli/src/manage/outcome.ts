import { MOD_FOLDER, matcherFindings } from '@prebrief/claude-code';
import type { Entry } from '@prebrief/runtime';
import { listingOf } from '../catalogue.js';
import { describeChange } from '../commands/terminal.js';
import type { Project } from '../project/project.js';
import { isReachable } from '../project/wiring.js';
import { describeGroup, effectOf, groupsOf } from './groups.js';
import { usualName } from './names.js';
import { WHERE_TOKENS_GO } from './secrets.js';

/** The entries that the draft removes and adds. */
export function effectLines(project: Project, before: readonly Entry[]): string[] {
  const { removed, added } = effectOf(before, project.entries());
  const note = (adopted: boolean): string =>
    adopted && !added.some((entry) => entry.adopted) ? '; its plain hook takes over' : '';
  return [
    ...groupsOf(removed).map((group) => `- ${describeGroup(group)}${note(group.adopted)}`),
    ...groupsOf(added).map((group) => `+ ${describeGroup(group)}`),
  ];
}

/** The files that the draft changes, with the mod's as one folder. */
export function fileLines({ draft }: Project): string[] {
  const folded = draft.changes.map((change) => {
    const [folder, inside] = change.label.split(`${MOD_FOLDER}/`);
    return inside ? { ...change, label: `${folder}${MOD_FOLDER}/` } : change;
  });
  return [...new Set(folded.map(describeChange))];
}

/** What the user must know or do for new entries to work. */
export function adviceFor(project: Project, added: readonly Entry[]): string[] {
  const lines = added.flatMap(({ provider }) => listingOf(usualName(provider))?.credentials?.split('\n') ?? []);
  const isForUser = added.some(({ scope }) => scope === 'user');
  const unreachable = isForUser
    ? 'Your user settings apply to all projects. For that, install prebrief and the provider globally.'
    : "The hooks won't find prebrief. Install it in this project, or globally.";
  return [
    ...matcherFindings(added).map(({ message, fix }) => `Warning: ${message} ${fix}`),
    ...(added.some(({ scope }) => scope === 'local') ? ['Keep .claude/settings.local.json out of git.'] : []),
    ...(lines.length > 0 ? [WHERE_TOKENS_GO, ...new Set(lines.map((line) => `  ${line}`))] : []),
    ...(added.length === 0 || isReachable(project, isForUser ? 'user' : 'project') ? [] : [unreachable]),
  ];
}
