import { linesOf } from './output.js';
import { emptyReport, type Failure, type Report } from './report.js';

const TARGET = /^ +(?:Running (?:unittests )?(\S+) \(.*[/\\]([^/\\]+?)-[\da-f]+(?:\.exe)?\)|(Doc-tests \S+))$/m;
const SECTION = /^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:$)/gms;
const RESULT = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)\b/gm;

/** A documentation test's name holds its line, which any edit above it moves. */
const nameOf = (test: string): string => test.replace(/ ?\(line \d+\).*/, '');

/** Reads what `cargo test` prints, with both streams as one. */
export function parseCargo(output: string): Report {
  const text = linesOf(output).join('\n');
  const [build = '', ...targets] = text.split(/^(?= +(?:Running|Doc-tests) )/m);
  const report = emptyReport();
  // Each error is a failure, so that an older one doesn't hide a new one.
  for (const message of build.split(/^(?=error|warning| +Compiling)/m)) {
    const [, error = '', file, line] = /^(error.*)\n +--> (.+?):(\d+):\d+/.exec(message) ?? [];
    if (file)
      report.failures.push({
        file,
        group: 'build',
        line: Number(line),
        error: `${error}\n${message.split('\n').slice(2).join('\n').trimEnd()}`,
        trace: message,
      });
  }
  for (const target of targets) {
    const group = TARGET.exec(target)?.slice(1).filter(Boolean).join(' ') ?? '';
    const said = new Map([...target.matchAll(SECTION)].map(([, test, body]) => [test, body]));
    for (const [, test = '', result] of target.matchAll(RESULT)) {
      if (result === 'FAILED') report.failures.push({ group, ...failureOf(test, said.get(test) ?? '') });
      else report[result === 'ok' ? 'passed' : 'skipped'].push({ group, test: nameOf(test) });
    }
    // An abort or a stack overflow takes the target's process down before it has said which test it was.
    if (/^error: test failed/m.test(target) && !/^test result: /m.test(target)) {
      const lines = target
        .split('\n')
        .filter((line) => line.trim() && !/^test .* \.\.\. \w|^running |^ +Running /.test(line));
      report.failures.push({ group, error: lines.slice(0, 12).join('\n'), trace: target });
    }
  }
  return report;
}

function failureOf(test: string, trace: string): Failure {
  const [, file, line] = /panicked at (?:'.*', )?(\S+?):(\d+):\d+/s.exec(trace) ?? [];
  const [, docFile, docLine] = /^(\S+) - .*\(line (\d+)\)/.exec(test) ?? [];
  const error = trace
    .replace(/^stack backtrace:.*/ms, '')
    .replace(/^(?:thread '.*panicked at \S+:|note: run with .*)$/gm, '')
    .trim();
  const [, actual, expected] = /^ +left: (.*)\n +right: (.*)/m.exec(error) ?? [];
  return {
    file: docFile ?? file,
    test: nameOf(test),
    line: Number(docLine ?? line) || undefined,
    error: error || 'The test failed.',
    expected,
    actual,
    trace,
  };
}
