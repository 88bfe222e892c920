// Writes tools/e2e/fixtures/wired-by-<argument> with the packed Prebrief, and prints the hash for `RELEASED_MODS`.
import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../build/workspace.js';
import { sh } from './consumer.js';
import { createSandbox, removeEverything } from './sandbox.js';

const [version] = process.argv.slice(2);
if (!version) throw new Error('Give the version that is being released, such as 1.1.0.');

try {
  const guard = { type: 'command', command: 'echo ran >> runs; echo Refused >&2; exit 2' };
  const sandbox = await createSandbox({
    settings: { hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [guard] }] } },
    context: {
      onSessionStart: ['gitBranch'],
      onUserPromptSubmit: [{ provider: 'file', text: 'A note on prompts', priority: 'high' }],
    },
  });
  await sh(sandbox, 'npx prebrief adopt --yes');
  const fixture = join(root, 'tools/e2e/fixtures', `wired-by-${version}`);
  rmSync(fixture, { recursive: true, force: true });
  cpSync(join(sandbox.dir, '.claude'), join(fixture, 'claude'), { recursive: true });
  const mod = await sh(
    sandbox,
    'cd .claude/skills/prebrief && cat .claude-plugin/plugin.json hooks/hooks.json hooks/register.js',
  );
  console.log(createHash('sha256').update(mod).digest('hex'));
} finally {
  removeEverything();
}
