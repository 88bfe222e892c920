import type { Folder, Tool } from '@prebrief/kit/edits';
import { readerOf } from '../reports/report.js';

const MINITEST_FILES = 'test/**/{test_*,*_test}.rb';
const SPEC_FILES = 'spec/**/*_spec.rb';
const sources = /\.(?:rb|erb|rake|gemspec)$|Gemfile/;

const isRubyProject = ({ isProject, has }: Folder): boolean =>
  isProject || has('Gemfile', 'Rakefile', '.rspec');

const bundled = ({ has }: Folder, line: string): string =>
  has('Gemfile') ? `bundle exec ${line}` : line;

/** RSpec's files and Minitest's specs have the same names, but only these load Minitest. */
const usesMinitestSpecs = ({ glob, text }: Folder): boolean =>
  !text('.rspec') &&
  glob(['spec/*.rb', 'spec/*/*_spec.rb']).some((file) => /require\W+minitest/.test(text(file)));

function minitestLine(folder: Folder): string {
  if (folder.has('bin/rails') && folder.has('config/application.rb')) return 'bin/rails test';
  const hasTask = /TestTask|task\W+test\b/.test(folder.text('Rakefile'));
  const [root, files] = folder.has(MINITEST_FILES)
    ? ['test', MINITEST_FILES]
    : ['spec', SPEC_FILES];
  const plain = `ruby -Ilib -I${root} -e 'Dir["./${files}"].each { |f| require f }'`;
  return bundled(folder, hasTask ? 'rake test' : plain);
}

// Minitest, by itself or in Rails.
//
//     1) Failure:
//   CartTest#test_total [test/cart_test.rb:7]:
//   Expected: 5
//     Actual: 4
//
//   4 runs, 4 assertions, 1 failures, 0 errors, 0 skips
export const minitest: Tool = {
  name: 'Minitest',
  find: (folder) =>
    isRubyProject(folder) &&
    (folder.has(MINITEST_FILES) || usesMinitestSpecs(folder)) && {
      line: minitestLine(folder),
      sources,
    },
  read: readerOf({
    totals: /^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/gm,
    ran: /^(\d+)/gm,
    failed: /(\d+) (?:failures|errors)/g,
    skipped: /(\d+) skips/g,
    // A spec's name begins with its number in the file, which a new spec above it changes.
    failures: [
      /^(?: *\d+\) )?(?:Failure|Error):\n(?<suite>[^\n]+?)#(?:test_\d{4}_)?(?<test>[^\n]+?)(?<trace>(?: \[[^\n[]+:\d+\])?:\n.*?)(?=^ *\d+\) \w+:$|^(?:Failure|Error):$|^\S*rails test |^\d+ (?:runs|tests), )/gms,
    ],
    frames: /^(?: \[.+:\d+\])?:\n|^ +\S.*:\d+:in .*\n/gm,
    // More may have been to come if another task of rake's needs the one that failed, or if the
    // Rakefile's own code has started the tests.
    hasStopped: ({ output }) =>
      /^Interrupted|^Tasks: TOP => \S+ => |Rakefile:\d+:in /m.test(output),
  }),
};

//   Failures:
//
//     1) Cart has a total
//        Failure/Error: expect(total).to eq(5)
//        # ./spec/cart_spec.rb:7:in `block (2 levels) in <top (required)>'
//
//   Finished in 0.01 seconds (files took 0.1 seconds to load)
//   4 examples, 1 failure
export const rspec: Tool = {
  name: 'RSpec',
  find: (folder) =>
    isRubyProject(folder) &&
    folder.has(SPEC_FILES) &&
    !usesMinitestSpecs(folder) && { line: bundled(folder, 'rspec'), sources },
  watch: ({ env }) => ({ SPEC_OPTS: `${env.SPEC_OPTS ?? ''} --no-fail-fast`.trim() }),
  read: readerOf({
    totals: /^\d+ examples?, \d+ failures?.*/gm,
    ran: /^(\d+)/gm,
    failed: /(\d+) failure/g,
    skipped: /(\d+) pending/g,
    failures: [
      // A pending example is listed in the same way, but its text begins with a comment.
      /^ {2}\d+\) (?<test>[^\n]+)\n(?! +# )(?<trace>.*?)(?=^ {2}\d+\) |^Finished in )/gms,
      /^(?:An error occurred while loading|While loading) (?<file>\S+\.rb)[^\n]*\n(?: +rspec [^\n]*\n)*(?<trace>.*?)(?=^An error occurred|^While loading|^Finished in )/gms,
    ],
    frames: /^ *# \S+:\d+.*\n|^ +|^No examples found\.$/gm,
    hasStopped: ({ output }) => output.includes('outside of examples'),
  }),
};
