import { messageOf, plain } from '@prebrief/runtime';
import { Command } from 'commander';
import { adopt } from './commands/adopt.js';
import { init } from './commands/init.js';
import { scaffold } from './commands/new.js';
import { preview } from './commands/preview.js';
import { uninstall } from './commands/uninstall.js';
import { versionAt } from './door/deliver.js';
import { hook } from './door/hook.js';
import { dist } from './installation.js';

const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

const program = new Command('prebrief')
  .description('Gives Claude Code the right context at the right moment, from providers named in settings.json.')
  .version(versionAt(dist))
  .showHelpAfterError('Run it with --help to see its options.')
  .addHelpText('after', examples('prebrief init --yes', 'prebrief preview SessionStart'));

program
  .command('init')
  .description('wire Prebrief into Claude Code, and propose providers if none is declared')
  .option('-y, --yes', 'write without asking')
  .option('--user', 'wire your user settings, for all projects')
  .option('--dry-run', 'show the changes and write nothing')
  .addHelpText('after', examples('prebrief init --yes', 'prebrief init --user --dry-run'))
  .action(init);

program
  .command('preview')
  .description('run an event through the real pipeline and show what each audience would get')
  .argument('<event>', 'such as SessionStart, UserPromptSubmit or PostToolUse')
  .option('--prompt <text>', "the prompt, or a subagent's task")
  .option('--file <path>', 'make the tool call an edit of this file')
  .option('--command <line>', 'make the tool call this Bash command, which is not run')
  .option('--tool <name>', "the tool's name, such as Read")
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    examples(
      'prebrief preview UserPromptSubmit --prompt "Fix ENG-123"',
      'prebrief preview PostToolUse --file src/auth.js',
    ),
  )
  .action(preview);

program
  .command('adopt')
  .description("move the project's command hooks under Prebrief")
  .option('-y, --yes', 'write without asking')
  .option('--dry-run', 'show the changes and write nothing')
  .addHelpText('after', examples('prebrief adopt --dry-run'))
  .action(adopt);

program
  .command('new')
  .description('scaffold a provider package, with options, a test and a readme')
  .argument('<name>', 'its name in settings, such as onCall or @acme/onCall')
  .addHelpText('after', examples('prebrief new onCall'))
  .action(scaffold);

program
  .command('uninstall')
  .description('undo init and adopt')
  .option('--user', 'unwire your user settings')
  .option('-y, --yes', 'accepted for symmetry; it never asks')
  .option('--dry-run', 'list the changes and write nothing')
  .addHelpText('after', examples('prebrief uninstall'))
  .action(uninstall);

program
  .command('hook')
  .description('the command door: a hook payload on stdin, hook output on stdout')
  .addHelpText(
    'after',
    examples(`echo '{"session_id":"s1","cwd":".","hook_event_name":"SessionStart"}' | prebrief hook`),
  )
  .action(() => hook(dist));

// A closed pipe, as in `prebrief log | head`, is no error.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`prebrief: ${plain(messageOf(error))}\n`);
  process.exitCode = 1;
}
