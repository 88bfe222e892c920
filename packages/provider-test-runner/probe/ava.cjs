// AVA takes no reporters, so it is asked for TAP, and what it prints is kept.
const { addFlags, startRecord } = require('./record.cjs');

exports.watch = () => {
  const { argv, stdout } = process;
  if (argv.some((word) => /^(?:debug|reset-cache|--help|--version)$/.test(word))) return;
  process.env.PREBRIEF_AVA = '1';
  const record = startRecord('AVA');
  addFlags('--tap', '--no-fail-fast', '--no-watch');
  record.tap = '';
  const { write } = stdout;
  stdout.write = (chunk, ...rest) => {
    record.tap += chunk;
    return write.call(stdout, chunk, ...rest);
  };
};
