import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';
import type { Diagnostic } from './job.js';

/** Nothing means that the text is no report of this kind. */
export type ReportReader = (text: string) => Diagnostic[] | undefined;

const eslintReport = z.array(
  z.object({
    filePath: z.string(),
    messages: z.array(
      z.object({
        ruleId: z.string().nullish(),
        severity: z.number(),
        message: z.string(),
        line: z.number().nullish(),
        column: z.number().nullish(),
        fatal: z.boolean().optional(),
        fix: z.unknown().optional(),
      }),
    ),
  }),
);

export const readEslint: ReportReader = (text) =>
  eslintReport.safeParse(jsonIn(text)).data?.flatMap(({ filePath, messages }) =>
    messages
      // A warning without a place says that the file is ignored.
      .filter(({ ruleId, severity, line }) => ruleId || line || severity === 2)
      .map(({ ruleId, severity, message, line, column, fatal, fix }) => ({
        file: filePath,
        line: line || 1,
        column: column ?? undefined,
        severity: severity === 2 ? 'error' : 'warning',
        rule: ruleId ?? undefined,
        message,
        fix: fix ? 'eslint --fix' : undefined,
        hides: fatal ? filePath : undefined,
      })),
  );

const oxlintReport = z.object({
  diagnostics: z.array(
    z.object({
      filename: z.string(),
      code: z.string().optional(),
      severity: z.string(),
      message: z.string(),
      labels: z.array(z.object({ span: z.object({ line: z.number(), column: z.number() }) })).default([]),
    }),
  ),
});

export const readOxlint: ReportReader = (text) =>
  oxlintReport.safeParse(jsonIn(text)).data?.diagnostics.map(({ filename, code, severity, message, labels }) => ({
    file: filename,
    line: 1,
    ...labels[0]?.span,
    severity: severity === 'error' ? 'error' : 'warning',
    rule: code,
    message,
    hides: code ? undefined : filename,
  }));

const ruffReport = z.array(
  z.object({
    filename: z.string(),
    code: z.string().nullish(),
    severity: z.string().optional(),
    message: z.string(),
    location: z.object({ row: z.number(), column: z.number() }).nullish(),
    fix: z.object({ applicability: z.string() }).nullish(),
  }),
);

export const readRuff: ReportReader = (text) =>
  ruffReport.safeParse(jsonIn(text)).data?.map(({ filename, code, severity = 'error', message, location, fix }) => ({
    file: filename,
    line: location?.row ?? 1,
    column: location?.column,
    severity: severity === 'error' ? 'error' : 'warning',
    rule: code ?? undefined,
    message,
    fix: fix?.applicability === 'safe' ? 'ruff check --fix' : undefined,
    hides: !code || code === 'invalid-syntax' ? filename : undefined,
  }));

const decode = (text: string): string => text.replace(/%(25|0A|0D|3A|2C)/g, decodeURIComponent);

/** Biome's GitHub annotations. Its JSON report is experimental, and older versions have no SARIF. */
export const readBiome: ReportReader = (text) =>
  [...text.matchAll(/^::(error|warning) (.*?)::(.*)/gm)].flatMap(([, level, fields = '', message = '']) => {
    const field = (name: string): string => decode(fields.match(`(?:^|,)${name}=([^,]*)`)?.[1] ?? '');
    const diagnostic: Diagnostic = {
      file: field('file'),
      line: Number(field('line')) || 1,
      column: Number(field('col')) || undefined,
      severity: level === 'error' ? 'error' : 'warning',
      rule: field('title') || undefined,
      message: field('title') === 'format' ? 'The file is not formatted.' : decode(message),
      fix: /^(?:format|assist\/|organizeImports)/.test(field('title')) ? 'biome check --write' : undefined,
      hides: field('title') === 'parse' ? field('file') : undefined,
    };
    return diagnostic.file ? diagnostic : [];
  });

/** `tsc --pretty false`, where indented lines go on with the message above. An error without a place is `config`'s. */
export const readTsc = (text: string, config = 'tsconfig.json'): Diagnostic[] =>
  text.split(/\r?\n(?! )/).flatMap((entry) => {
    const [, file = config, line = 1, column, rule, message = ''] =
      entry.match(/^(?:([^\n]+?)\((\d+),(\d+)\): )?error (TS\d+): (.*)/s) ?? [];
    return rule
      ? { file, line: Number(line), column: Number(column) || undefined, severity: 'error', rule, message }
      : [];
  });

/** `file:line:col: message`, where the column is optional. Notes and hints are no findings. */
export const readLines: ReportReader = (text) =>
  text.split(/\r\n?|\n/).flatMap((entry) => {
    const [, file, line, column, rest = ''] = entry.match(/^((?:[A-Za-z]:)?[^:]+):(\d+)(?::(\d+))?:? (.+)/) ?? [];
    const said = rest.trim();
    if (!file || /^(note|info|hint|help):/i.test(said)) return [];
    return {
      file: file.trim(),
      line: Number(line) || 1,
      column: Number(column) || undefined,
      severity: /^\[?warning\b|\[warning[/\]]/i.test(said) ? 'warning' : 'error',
      message: said.replace(/^(error|warning): */i, ''),
    };
  });
