import {
  adoptedEntryPath,
  type DeclaredHook,
  declaredHooks,
  isAdopted,
  lintHook,
  originalCommand,
  wiredHooks,
} from '@prebrief/claude-code';
import type { Finding } from '@prebrief/core';
import { isJsonList, oneLine, type Prepared, type SettingsFile } from '@prebrief/runtime';
import type { Project } from '../../project/project.js';
import { objectOr } from '../fields.js';
import { orElse, problem, type Verdict } from './verdict.js';

/** An adopted hook steps aside whenever Prebrief is there, so without a working entry nothing runs it. */
function checkAdopted(
  { cli }: Project,
  { value }: SettingsFile,
  hook: DeclaredHook,
  twin: Prepared | undefined,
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
  if (!twin?.fault) return [];
  const { install } = twin.fault.detail;
  const fix = install
    ? `Run: ${install}`
    : `Fix what is said of ${twin.entry.provider} above, or put plain hooks back with: ${restore}`;
  return [{ message: `it was adopted, but ${twin.entry.provider} can't run it, so it never runs.`, fix }];
}

/** The hooks that are not Prebrief's own. */
export function checkHooks(project: Project, files: readonly SettingsFile[], prepared: readonly Prepared[]): Verdict[] {
  const hooks = files.flatMap((file) => {
    const ours = new Set(wiredHooks(file.value).map(({ handler }) => handler));
    return declaredHooks(file.value).flatMap((hook) => (ours.has(hook.handler) ? [] : { file, hook }));
  });
  const findings = hooks.flatMap(({ file, hook }) => {
    const command = originalCommand(hook);
    const twin = prepared.find(
      ({ entry }) => entry.adopted && entry.event === hook.event && entry.options.command === command,
    );
    const groups = objectOr(file.value.hooks)[hook.event];
    const { matcher } = objectOr(isJsonList(groups) ? groups[hook.path[2]] : undefined);
    const twice = twin
      ? [
          {
            message: 'it also has an adopted entry, so it runs twice.',
            fix: `Delete the hook, or ${twin.entry.location} in ${twin.entry.file}.`,
          },
        ]
      : [];
    const found = isAdopted(hook)
      ? checkAdopted(project, file, hook, twin)
      : [...twice, ...lintHook(hook, matcher, project.dir)];
    const name = `${file.file}, ${hook.event} hook "${oneLine(command || String(hook.handler.type), 60)}"`;
    return found.map(({ message, fix }) => problem(`${name}: ${message}`, fix));
  });
  return hooks.length > 0 ? orElse(findings, `${hooks.length} checked.`) : [];
}
