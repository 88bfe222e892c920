import type { Checker } from '../checker.js';
import { readRuff } from '../reports.js';
import { PYTHON, pythonProgram } from './python.js';

/** A project can turn on fixing in its configuration, and a check must not write. */
const REPORT = ['--output-format', 'json', '--no-fix', '--no-fix-only', '--no-cache', '--force-exclude'];

export const ruff: Checker = {
  name: 'ruff',
  kinds: ['lint'],
  sources: PYTHON,
  configs: ['ruff.toml', '.ruff.toml'],
  mentions: { 'pyproject.toml': /^\[\s*tool\.ruff\b/m },
  reach: 'file',
  starts: /^ruff check(?= |$)/,
  valued: /^(?:-o|--(?:config|(?:extend-)?(?:exclude|select|ignore|per-file-ignores)|output-.*|cache-dir))$/,
  dropped:
    /^(?:-[noqsw]|--(?:(?:no-)?(?:fix|fix-only|cache|force-exclude)|diff|watch|quiet|silent|add-noqa|statistics|output-.*|cache-dir))$/,
  program: pythonProgram('ruff'),
  async check({ flags, targets, exec, read }) {
    const output = await exec(['check', ...flags, ...REPORT, ...targets]);
    return { found: read(output, readRuff(output.stdout)), idle: output.stderr.includes('No Python files found') };
  },
};
