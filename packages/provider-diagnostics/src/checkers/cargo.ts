import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ancestors, isInside, relativePath } from '@prebrief/kit/paths';
import { jsonIn, readText } from '@prebrief/kit/text';
import * as z from 'zod';
import type { Checker, Run } from '../checker.js';
import { type Diagnostic, NotChecked, type Place, type Report } from '../job.js';
import { findingsOf, noReport } from '../program.js';

const metadata = z.object({
  workspace_root: z.string(),
  target_directory: z.string(),
  packages: z.array(z.object({ name: z.string(), manifest_path: z.string() })),
});
const span = z.object({
  file_name: z.string(),
  line_start: z.number(),
  column_start: z.number(),
  is_primary: z.boolean(),
  label: z.string().nullish(),
  suggestion_applicability: z.string().nullish(),
  get expansion() {
    return z.object({ span }).nullish();
  },
});
const record = z.object({
  manifest_path: z.string(),
  message: z
    .object({
      level: z.string(),
      message: z.string(),
      code: z.object({ code: z.string() }).nullish(),
      spans: z.array(span),
      children: z.array(z.object({ spans: z.array(span) })),
    })
    .optional(),
});

/** Where a macro was used, not where it is defined. */
const callSite = (at: z.output<typeof span>): z.output<typeof span> =>
  at.expansion ? callSite(at.expansion.span) : at;

function diagnosticOf({ message: said, manifest_path }: z.output<typeof record>, fix: string): Diagnostic | [] {
  if (!said || !/^(?:error|warning)/.test(said.level) || /^aborting due|warnings? emitted$/.test(said.message))
    return [];
  const primary = said.spans.find(({ is_primary }) => is_primary);
  const at = primary && callSite(primary);
  const severity = said.level === 'warning' ? 'warning' : 'error';
  const isLint = severity === 'warning' || /^(?!E\d+$)./.test(said.code?.code ?? '');
  const suggestions = said.children.flatMap(({ spans }) => spans);
  return {
    file: at?.file_name ?? manifest_path,
    line: at?.line_start ?? 1,
    column: at?.column_start,
    severity,
    rule: said.code?.code,
    message: primary?.label ? `${said.message}: ${primary.label}` : said.message,
    kind: isLint ? 'lint' : 'types',
    fix: isLint && suggestions.some((each) => each.suggestion_applicability === 'MachineApplicable') ? fix : undefined,
    hides: severity === 'error' ? '.' : undefined,
  };
}

async function check(command: 'check' | 'clippy', run: Run, place: Place): Promise<Report> {
  const { dir, edited, exec } = run;
  const described = await exec(['metadata', '--no-deps', '--format-version=1'], { place });
  const { packages, ...workspace } = metadata.safeParse(jsonIn(described.stdout)).data ?? {};
  if (!packages || !('workspace_root' in workspace)) throw noReport(described, place);
  const target = place.inTree(workspace.target_directory);
  // The workspace's own results must not pass for those of other content.
  const own = new Set(packages.map(({ name }) => name.replaceAll('-', '_')));
  const keeps = (path: string): boolean =>
    /^debug(?:$|\/(?:deps|build|\.fingerprint))/.test(relativePath(target, path)) &&
    !['', /^lib/].some((lib) =>
      own.has(
        basename(path)
          .replace(lib, '')
          .replace(/-\w{16}(?:\..*)?$/, '')
          .replaceAll('-', '_'),
      ),
    );
  const env = { CARGO_TARGET_DIR: !place.isCopy && existsSync(target) ? target : await place.cacheFrom(target, keeps) };

  // With warnings denied, an old one would keep the crates that depend on its own from being checked.
  const line = run.started ? run.flags.join('\0') : '--all-targets';
  const lenient = line.replace(/(?:-D\0?|--deny[\0=])warnings/, '');
  const more = [
    /(?:^|\0)(?:-p|--package|--workspace|--all)(?:[\0=]|$)/.test(line) ? '' : '--workspace',
    place.isCopy ? '' : '--locked',
  ];
  const args = [command, '--message-format=json', '--keep-going', ...more, ...lenient.split('\0')].filter(Boolean);
  const output = await exec(args, { env, place });
  // It would have to write Cargo.lock.
  if (!place.isCopy && output.stderr.includes('--locked')) return place.aside((copy) => check(command, run, copy));

  const records = output.stdout.split('\n').flatMap((text) => record.safeParse(jsonIn(text)).data ?? []);
  const fix = `cargo ${command === 'clippy' ? 'clippy --fix' : 'fix'} --allow-dirty`;
  const all = records.flatMap((each) => diagnosticOf(each, fix));
  if (output.exitCode !== 0 && !all.some(({ severity }) => severity === 'error'))
    throw noReport(
      { ...output, stdout: '', stderr: output.stderr.slice(Math.max(0, output.stderr.search(/^error/m))) },
      place,
    );
  const found = findingsOf({ ...output, cwd: workspace.workspace_root }, all, place).map(
    (each): Diagnostic => (lenient === line ? each : { ...each, severity: 'error' }),
  );
  const reached = new Set(records.map(({ manifest_path }) => manifest_path));
  const unreached = edited
    .map((file) => packages.filter((each) => isInside(dirname(each.manifest_path), place.pathOf(file))))
    .map((around) => around.sort((a, b) => b.manifest_path.length - a.manifest_path.length)[0])
    .find((each) => each && output.exitCode !== 0 && !reached.has(each.manifest_path));
  const reason = `an older error stops cargo before ${unreached?.name}`;
  return {
    found,
    gap: unreached && new NotChecked(reason, `Fix what \`cargo ${command}\` reports in ${dir}.`, 'checker-stopped'),
  };
}

/** The workspace that a crate is a member of, or else the crate. */
function workspaceOf(crate: string, root: string): string {
  const top = ancestors(crate, root).find((dir) => /^\[workspace\b/m.test(readText(join(dir, 'Cargo.toml')))) ?? crate;
  const excluded = readText(join(top, 'Cargo.toml')).match(
    /^\[workspace\](?:\n(?!\[).*|\r)*?\nexclude\s*=\s*\[([^\]]*)/m,
  );
  const folders = [...(excluded?.[1] ?? '').matchAll(/"([^"]+)"/g)].map(([, path = '']) => join(top, path));
  return folders.some((folder) => isInside(folder, crate)) ? crate : top;
}

const cargo = (name: 'cargo-check' | 'clippy', command: 'check' | 'clippy'): Checker => ({
  name,
  kinds: ['types', 'lint'],
  sources: /\.rs$/,
  configs: ['Cargo.toml'],
  settings: ['clippy.toml', '.clippy.toml'],
  reach: 'project',
  // A run for another platform, or for a part, is not the project's everyday one.
  starts: new RegExp(
    `^cargo ${command}(?= |$)(?!.* (?:--(?:target|manifest-path|no-default-features|package)|-p|-Z)(?:[ =]|$))`,
  ),
  valued: /^-/,
  dropped: /^--(?:fix|allow-dirty|allow-staged|message-format|target-dir|keep-going|locked|frozen|color|verbose)$/,
  rootOf: workspaceOf,
  program: () => ({ tool: 'cargo', file: 'cargo', args: [] }),
  check: (run) => check(command, run, run.place),
});

export const cargoCheck = cargo('cargo-check', 'check');
export const clippy = cargo('clippy', 'clippy');
