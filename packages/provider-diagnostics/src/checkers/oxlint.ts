import type { Checker } from '../checker.js';
import { SCRIPT } from '../imports.js';
import { nodeProgram } from '../program.js';
import { readOxlint } from '../reports.js';

export const oxlint: Checker = {
  name: 'oxlint',
  kinds: ['lint'],
  sources: SCRIPT,
  configs: ['.oxlintrc.json', '.oxlintrc.jsonc', 'oxlint.config.ts', 'oxlint.config.mts'],
  mentions: { 'package.json': /"oxlint"\s*:/ },
  reach: 'importers',
  starts: /^oxlint(?= |$)(?!.* --(?:init|print-config|rules|lsp))/,
  valued: /^(?:-[cfADW]|--(?:config|tsconfig|format|allow|deny|warn|ignore-pat(?:h|tern)|max-warnings))$/,
  dropped: /^(?:-f|--(?:fix.*|format|silent))$/,
  program: (dir, _, env) => nodeProgram('oxlint', 'oxlint', dir, env),
  async check({ flags, targets, exec, read }) {
    const output = await exec([...flags, '--format', 'json', ...targets]);
    if (/"number_of_files": *0\b/.test(output.stdout)) return { found: [], idle: true };
    return { found: read(output, readOxlint(output.stdout)) };
  },
};
