//   There was 1 failure:
//
//   1) CartTest::testTotal with data set #0 (2)
//   Failed asserting that 4 is identical to 5.
//
//   /shop/tests/CartTest.php:7
//
//   FAILURES!
//   Tests: 4, Assertions: 4, Failures: 1.
import type { Tool } from '@prebrief/kit/edits';
import { jsonIn, readText } from '@prebrief/kit/text';
import * as z from 'zod';
import { readerOf } from '../reports/report.js';

const sources = /\.php$/;
const composerFile = z.object({ scripts: z.record(z.string(), z.string().or(z.string().array())) });

/** The steps of a script in a folder's composer.json. */
const scriptIn = (dir: string, name = 'test'): string[] =>
  [
    composerFile.safeParse(jsonIn(readText(`${dir}/composer.json`))).data?.scripts[name] ?? [],
  ].flat();

/** The last step of the `test` script, if Composer says that this is the one that has failed. */
export function failedComposerLine(dir: string, output: string): string | undefined {
  const last = scriptIn(dir).at(-1) ?? '';
  // A step such as `@unit` calls another script.
  const line = scriptIn(dir, last.replace(/^@/, '')).at(-1) ?? last;
  return output.includes(`Script ${line} handling the `) ? line : undefined;
}

export const phpunit: Tool = {
  name: 'PHPUnit',
  find({ dir, has }) {
    if (has('composer.json') && scriptIn(dir)[0]) return { line: 'composer test', sources };
    if (!has('phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml')) return undefined;
    const programs = ['vendor/bin/pest', 'vendor/bin/phpunit', 'bin/phpunit'];
    return { line: programs.find((path) => has(path)) ?? 'phpunit', sources };
  },
  read: readerOf({
    totals: /^(?:OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+.*)$/gm,
    ran: /^(?:OK \(|Tests: )(\d+)/gm,
    failed: /, (?:Failures|Errors): (\d+)/g,
    skipped: /(?:Skipped|Incomplete): (\d+)/g,
    lists:
      /(?<=^There (?:was|were) \d+ (?:failure|error)s?:\n).*?(?=^--\n\nThere |^(?:FAILURES|ERRORS)!$)/gms,
    // The values after the name of a data set are left out, since one may be an object's address.
    failures: [
      /^\d+\) (?<suite>[\w\\]+)(?:::(?<test>\S+)(?<variant> with data set (?:#\d+|"[^\n]*?"(?= \(|\n)))?[^\n]*)?\n(?<trace>.*?)(?=^\d+\) [\w\\]+(?:::|$)|(?!.))/gms,
    ],
    frames: /^(?:phar:\/\/)?\/.*:\d+\n/gm,
    // With `stopOnFailure`, the progress doesn't get to its end.
    hasStopped: ({ output }) => !output.includes('(100%)'),
  }),
};
