import type { Finding } from '@prebrief/core';
import type { Diagnosis, ProjectDraft } from '@prebrief/runtime';
import { isJsonList, objectOr, oneLine, orElse, type Prepared, problem, type SettingsFile } from '@prebrief/runtime';
import { adoptedEntryPath, isAdopted, originalCommand } from '../wiring/adopt.js';
import type { DeclaredHook } from '../wiring/hooks.js';
import { declaredHooks, wiredHooks } from '../wiring/hooks.js';
import { lintHook } from '../wiring/lint.js';

/** An adopted hook steps aside whenever Prebrief is there, so without a working entry nothing runs it. */
function checkAdopted(
  { cli }: ProjectDraft,
  { value }: SettingsFile,
  hook: DeclaredHook,
  adopted: Prepared | undefined,
): Finding[] {
  const restore = `${cli} uninstall && ${cli} init --yes`;
  if (!adoptedEntryPath(value, hook)) {
    return [
      {
        message: 'it was adopted, but its entry is gone, so it never runs.',
        fix: `Delete the hook, or put plain hooks back with: ${restore}`,
      },
    ];
  }
  if (!adopted?.fault) return [];
  const { install } = adopted.fault.detail;
  const fix = install
    ? `Run: ${install}`
    : `Fix what is said of ${adopted.entry.provider} above, or put plain hooks back with: ${restore}`;
  return [{ message: `it was adopted, but ${adopted.entry.provider} can't run it, so it never runs.`, fix }];
}

/** The hooks that are not Prebrief's own. */
export function checkHooks(
  project: ProjectDraft,
  files: readonly SettingsFile[],
  prepared: readonly Prepared[],
): Diagnosis[] {
  const hooks = files.flatMap((file) => {
    const ours = new Set(wiredHooks(file.value).map(({ handler }) => handler));
    return declaredHooks(file.value).flatMap((hook) => (ours.has(hook.handler) ? [] : { file, hook }));
  });
  const findings = hooks.flatMap(({ file, hook }) => {
    const command = originalCommand(hook);
    const adopted = prepared.find(
      ({ entry }) => entry.adopted && entry.event === hook.event && entry.options.command === command,
    );
    const groups = objectOr(file.value.hooks)[hook.event];
    const { matcher } = objectOr(isJsonList(groups) ? groups[hook.path[2]] : undefined);
    const twice = adopted
      ? [
          {
            message: 'it also has an adopted entry, so it runs twice.',
            fix: `Delete the hook, or ${adopted.entry.location} in ${adopted.entry.file}.`,
          },
        ]
      : [];
    const found = isAdopted(hook)
      ? checkAdopted(project, file, hook, adopted)
      : [...twice, ...lintHook(hook, matcher, project.dir)];
    const name = `${file.file}, ${hook.event} hook "${oneLine(command || String(hook.handler.type), 60)}"`;
    return found.map(({ message, fix }) => problem(`${name}: ${message}`, fix));
  });
  return hooks.length > 0 ? orElse(findings, `${hooks.length} checked.`) : [];
}
