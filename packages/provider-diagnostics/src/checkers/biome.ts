import type { Checker } from '../checker.js';
import { nodeProgram } from '../program.js';
import { readBiome } from '../reports.js';

const REPORT = ['--reporter=github', '--max-diagnostics=none', '--no-errors-on-unmatched', '--colors=off'];

export const biome: Checker = {
  name: 'biome',
  kinds: ['lint'],
  sources: /\.(?:[cm]?[jt]sx?|vue|svelte|astro|jsonc?|css|graphql|gql)$/,
  configs: ['biome.json', 'biome.jsonc', '.biome.json', '.biome.jsonc'],
  reach: 'importers',
  starts: /^biome (?:lint|check|ci)(?= |$)/,
  valued: /^--(?:config-path|vcs-root|only|skip|reporter|reporter-file|max-diagnostics|colors|since|reason|threads)$/,
  dropped:
    /^--(?:write|fix|unsafe|apply.*|suppress|reason|reporter.*|max-diagnostics|colors|no-errors-on-unmatched|staged|changed|since|threads|watch)$/,
  program: (dir, _, env) => nodeProgram('@biomejs/biome', 'biome', dir, env),
  async check({ started, flags, targets, exec, read }) {
    const command = /check|ci/.test(started) ? 'check' : 'lint';
    const output = await exec([command, ...flags, ...REPORT, ...(targets.length > 0 ? targets : ['.'])]);
    return { found: read(output, readBiome(output.stdout)) };
  },
};
