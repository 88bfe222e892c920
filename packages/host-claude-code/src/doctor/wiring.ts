import { readFileSync } from 'node:fs';
import { realPath } from '@prebrief/kit/paths';
import type { Diagnosis, Owner, Prepared, ProjectDraft, Scope, SettingsFile } from '@prebrief/runtime';
import { isDisabled, note, objectOr, orElse, problem } from '@prebrief/runtime';
import { isReachable, modFiles } from '../wiring/files.js';
import type { DeclaredHook } from '../wiring/hooks.js';
import { wiredHooks } from '../wiring/hooks.js';
import { BASE_NEEDS, hookNeeds, unmet } from '../wiring/needs.js';
import { isCurrentHook } from '../wiring/wire.js';

const eventsOf = (hooks: readonly { event: string }[]): string =>
  [...new Set(hooks.map(({ event }) => event))].join(', ');

export const initFor = ({ cli }: ProjectDraft, scope: Scope): string =>
  `Run: ${cli} init --yes${scope === 'user' ? ' --user' : ''}`;

export function modState(project: ProjectDraft, owner: Owner): 'absent' | 'outdated' | 'current' {
  const states = modFiles(project, owner).map(({ path, text }) => {
    try {
      return readFileSync(path, 'utf8').replaceAll('\r\n', '\n') === text ? 'current' : 'outdated';
    } catch {
      return 'absent';
    }
  });
  return new Set(states).size === 1 ? (states[0] ?? 'absent') : 'outdated';
}

function switchedOff(files: readonly SettingsFile[]): Diagnosis[] {
  const hooksOff = files.findLast(({ value }) => value.disableAllHooks !== undefined);
  const setter = files.findLast(({ value }) => objectOr(value.env).PREBRIEF_DISABLE !== undefined);
  const env = setter ? { PREBRIEF_DISABLE: String(objectOr(setter.value.env).PREBRIEF_DISABLE) } : process.env;
  return [
    ...(hooksOff?.value.disableAllHooks === true
      ? [problem(`${hooksOff.file} turns all hooks off.`, 'Remove "disableAllHooks" from it.')]
      : []),
    ...(isDisabled(env)
      ? [
          problem(
            'PREBRIEF_DISABLE is set, so nothing runs.',
            setter ? `Remove it from "env" in ${setter.file}.` : 'Unset it.',
          ),
        ]
      : []),
  ];
}

export function checkWiring(
  project: ProjectDraft,
  files: readonly SettingsFile[],
  prepared: readonly Prepared[],
): Diagnosis[] {
  const wired = files.flatMap(({ value, scope }) => wiredHooks(value).map((hook) => ({ ...hook, scope })));
  const findings = switchedOff(files);
  const isUsers = !wired.some(({ scope }) => scope !== 'user') && prepared.every(({ entry }) => entry.scope === 'user');
  const init = initFor(project, isUsers && wired.length + prepared.length > 0 ? 'user' : 'project');
  if (wired.length === 0) return [...findings, problem('Prebrief is not wired into Claude Code here.', init)];

  const missing = unmet([...BASE_NEEDS, ...hookNeeds(prepared)], wired);
  const required = missing.filter(({ optional }) => !optional);
  if (required.length > 0) findings.push(problem(`Hooks are missing for ${eventsOf(required)}.`, init));
  else if (missing.length > 0) {
    findings.push(
      note(`With hooks for ${eventsOf(missing)}, your own edits are told from the agent's more exactly.`, init),
    );
  }

  // The host runs the same command once, however many files have it.
  const doubles = (hook: (typeof wired)[number], other: (typeof wired)[number]): boolean =>
    hook !== other &&
    hook.event === other.event &&
    (hook.command === other.command
      ? hook.scope === other.scope && hook.matcher === other.matcher
      : !isCurrentHook(hook) && overlap(hook, other));
  for (const { scope, file } of files) {
    const own = wired.filter((hook) => hook.scope === scope);
    const doubled = own.filter((hook) => wired.some((other) => doubles(hook, other)));
    const outdated = own.filter((hook) => !isCurrentHook(hook) && !doubled.includes(hook));
    const fix = initFor(project, scope);
    if (doubled.length > 0)
      findings.push(problem(`${file} calls Prebrief a second time on ${eventsOf(doubled)}.`, fix));
    if (outdated.length > 0) findings.push(problem(`${file} has outdated hooks for ${eventsOf(outdated)}.`, fix));
    if (scope !== 'local' && modState(project, scope) === 'outdated') {
      findings.push(problem(`The mod beside ${file} is outdated, edited or incomplete.`, fix));
    }
  }
  if (!isReachable(project, 'project')) {
    const message = "The hooks won't find prebrief: it is neither in the project's node_modules nor on PATH.";
    findings.push(problem(message, "Install the project's dependencies, or install prebrief globally."));
  }
  if (realPath(process.cwd()) !== project.dir) {
    findings.push(
      note(
        "Claude Code doesn't read the project's settings when it is started in this subfolder.",
        `Start it in ${project.dir}.`,
      ),
    );
  }
  const places = files.filter(({ scope }) => wired.some((hook) => hook.scope === scope)).map(({ file }) => file);
  return orElse(findings, `Wired in ${places.join(' and ')}.`);
}

const overlap = (a: DeclaredHook, b: DeclaredHook): boolean => unmet([a], [b]).length + unmet([b], [a]).length < 2;
