import { messageOf, plain, SCOPES } from '@prebrief/runtime';
import { Command, Option } from 'commander';
import { EXAMPLE, HOOK_RUNNER } from './catalogue.js';
import { add } from './commands/add.js';
import { adopt } from './commands/adopt.js';
import { check, EXIT_CODES } from './commands/check.js';
import { doctor } from './commands/doctor.js';
import { init } from './commands/init.js';
import { list } from './commands/list.js';
import { log } from './commands/log.js';
import { scaffold } from './commands/new.js';
import { preview } from './commands/preview.js';
import { remove } from './commands/remove.js';
import { schema } from './commands/schema.js';
import { isInteractive } from './commands/terminal.js';
import { uninstall } from './commands/uninstall.js';
import { versionAt } from './door/deliver.js';
import { hook } from './door/hook.js';
import { dist } from './installation.js';

const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

const scope = (description: string): Option => new Option('--scope <scope>', description).choices(SCOPES);

const program = new Command('prebrief')
  .description('Gives Claude Code the right context at the right moment, from providers named in settings.json.')
  .version(versionAt(dist))
  .showHelpAfterError('Run it with --help to see its options.')
  .usage('[command] [options]')
  .addHelpText('after', '\nWithout a command, a wizard lists, adds, changes and removes providers.')
  .addHelpText(
    'after',
    examples('prebrief init --yes', `prebrief add ${EXAMPLE.name}`, 'prebrief preview SessionStart', 'prebrief doctor'),
  );

program
  .command('init')
  .description('wire Prebrief into Claude Code, and propose providers if none is declared')
  .option('-y, --yes', 'write without asking')
  .option('--user', 'wire your user settings, for all projects')
  .option('--dry-run', 'show the changes and write nothing')
  .addHelpText('after', examples('prebrief init --yes', 'prebrief init --user --dry-run'))
  .action(init);

program
  .command('add')
  .description('declare a provider or change its options, and wire what it needs')
  .argument('<provider>', `a name such as ${EXAMPLE.name}, a package, or a path that starts with ./`)
  .option('--on <event...>', 'the events to run on (default: its usual ones)')
  .option('--set <key=value...>', 'options, or keys such as matcher and priority; "key=" unsets one')
  .addOption(scope('the settings file (default: project)'))
  .option('-y, --yes', 'install its package, if that is missing, without asking')
  .option('--dry-run', 'show the changes and write nothing')
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    examples(
      `prebrief add ${EXAMPLE.name} --yes`,
      `prebrief add ${EXAMPLE.withOptions}`,
      'prebrief add script --on PreToolUse --set command=./guard.sh matcher=Bash --scope local',
    ),
  )
  .action(add);

program
  .command('remove')
  .description("remove a provider's entries, and the wiring that only they needed")
  .argument('<provider>', 'its name, package or path')
  .option('--on <event...>', 'only from these events (default: all)')
  .option('--where <key=value...>', 'only entries with these values')
  .addOption(scope('the settings file (default: project and local)'))
  .option('-y, --yes', 'remove without asking, even if different entries match')
  .option('--dry-run', 'show the changes and write nothing')
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    examples(`prebrief remove ${EXAMPLE.onOneEvent}`, `prebrief remove ${HOOK_RUNNER} --where command=./guard.sh`),
  )
  .action(remove);

program
  .command('list')
  .description('show the providers that are declared, installed and suggested')
  .option('--json', 'print JSON')
  .addHelpText('after', examples('prebrief list', 'prebrief list --json'))
  .action(list);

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
  .command('check')
  .description('say what the changes broke; exit with 1 if something did, and with 2 if it could not check')
  .option('--base <ref>', 'compare with where HEAD branched off this commit (default: HEAD)')
  .option('--json', 'print JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_CODES['not-checked']))
  .addHelpText('after', examples('prebrief check', 'prebrief check --base origin/main --json'))
  .action(check);

program
  .command('log')
  .description('show what a live session was given, event by event')
  .option('-f, --follow', 'keep printing, and wait for a session if there is none')
  .option('--session <id>', "a session's id or its start (default: the project's latest)")
  .option('--json', 'print one line of JSON per event')
  .addHelpText('after', examples('prebrief log', 'prebrief log --follow'))
  .action(log);

program
  .command('doctor')
  .description('check the host, settings, wiring, providers and other hooks; exit with 1 on a problem')
  .option('--json', 'print JSON')
  .addHelpText('after', examples('prebrief doctor', 'prebrief doctor --json'))
  .action(doctor);

program
  .command('schema')
  .description("print a JSON Schema of Prebrief's settings, with the options of installed providers")
  .addHelpText('after', examples('prebrief schema > .claude/prebrief.schema.json'))
  .addHelpText(
    'after',
    `
For completion in VS Code, add this to .vscode/settings.json:
  "json.schemas": [{ "fileMatch": ["**/.claude/settings*.json"], "url": "./.claude/prebrief.schema.json" }]`,
  )
  .action(schema);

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
  if (process.argv.length > 2) await program.parseAsync();
  else if (isInteractive()) await (await import('./manage/wizard.js')).wizard();
  else await list({});
} catch (error) {
  process.stderr.write(`prebrief: ${plain(messageOf(error))}\n`);
  process.exitCode = 1;
}
