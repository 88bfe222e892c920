// One repository's rules, in each of the real hosts.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { AGENTS, runAgent } from '../rig/agents/index.js';
import { runHost } from '../rig/host.js';
import { use } from '../rig/model.js';
import { createSandbox } from '../rig/sandbox.js';

const rule = (name, matter) => `${matter ? `---\n${matter}\n---\n` : ''}Follow RULE_${name}.\n`;

const FILES = {
  'AGENTS.md': rule('top'),
  // With this file, Claude Code loads no AGENTS.md.
  'CLAUDE.md': 'Be brief.\n',
  '.cursor/rules/always.mdc': rule('cursor', 'alwaysApply: true'),
  '.cursor/rules/sql.mdc': rule('sql', 'globs: *.sql\nalwaysApply: false'),
  '.cursor/rules/release.mdc': rule('listed', 'description: Cutting a release'),
  '.cursor/rules/manual.mdc': rule('manual', 'alwaysApply: false'),
  '.github/copilot-instructions.md': rule('copilot'),
  '.github/instructions/python.instructions.md': rule('python', 'applyTo: "**/*.py"'),
  '.github/instructions/go.instructions.md': rule('go', 'applyTo: "**/*.go"'),
  '.kiro/steering/product.md': rule('kiro'),
  '.claude/rules/always.md': rule('claude'),
  '.claude/rules/tsx.md': rule('tsx', 'paths: ["**/*.tsx"]'),
  'apps/web/AGENTS.md': rule('web'),
  'apps/web/.cursor/rules/pages.mdc': rule('pages', 'alwaysApply: true'),
  'apps/web/page.tsx': 'export {};\n',
  'apps/api/AGENTS.md': rule('api'),
  'apps/api/main.py': 'pass\n',
  'apps/untouched/AGENTS.md': rule('untouched'),
  'notes.txt': 'Nothing applies to this file.\n',
};

/** Codex has no tool that reads. */
const READERS = {
  'claude-code': (file_path) => use('Read', { file_path }),
  copilot: (path) => use('view', { path }),
  gemini: (file_path) => use('read_file', { file_path }),
};

let sandbox;

beforeAll(async () => {
  sandbox = await createSandbox({ files: FILES });
  const hosts = AGENTS.map(({ name }) => name).join(',');
  const { code, stdout, stderr } = await sandbox.prebrief(['init', '--yes', '--host', hosts]);
  if (code !== 0) throw new Error(stdout + stderr);
});

async function expectEachRuleOnce(agent) {
  const read = READERS[agent.name] ?? ((path) => agent.shell(`cat ${path}`));
  const steps = [
    [agent.shell('cat notes.txt')],
    [read(join(sandbox.dir, 'apps/web/page.tsx'))],
    [agent.shell("sed -n '1,20p' apps/api/main.py")],
    agent.edit([{ file: join(sandbox.dir, `${randomUUID()}.sql`), to: 'select 1;' }]),
    [agent.shell('cat apps/web/page.tsx apps/api/main.py')],
  ];
  const { requests } = await runAgent(agent, sandbox, { script: steps });

  // Each request holds the whole conversation, with what the host loaded by itself.
  const held = requests.map(({ body }) => body.match(/(?<=RULE_)[a-z]+/g).sort());
  const arriving = [
    ['top', 'cursor', 'copilot', 'kiro', 'claude'],
    [],
    ['web', 'pages', 'tsx'],
    ['api', 'python'],
    ['sql'],
    [],
  ];
  expect(held).toEqual(
    arriving.map((_, step) =>
      arriving
        .slice(0, step + 1)
        .flat()
        .sort(),
    ),
  );
  expect(requests[0].text).toContain('release.mdc  Cutting a release');
}

test.each(AGENTS)('$name gets each rule once, at the right moment', expectEachRuleOnce);

test.each(AGENTS.filter(({ name }) => ['claude-code', 'gemini'].includes(name)))(
  '$name gets no second copy where it is set up to load AGENTS.md itself',
  async (agent) => {
    rmSync(join(sandbox.dir, 'CLAUDE.md'), { force: true });
    const settings = JSON.parse(sandbox.read('.gemini/settings.json'));
    sandbox.write({ '.gemini/settings.json': { ...settings, context: { fileName: 'AGENTS.md' } } });
    await expectEachRuleOnce(agent);
  },
);

test.each(['host', 'first-mod-host'])(
  'the mod keeps the %s from repeating on a read what a command has brought, and from nothing else',
  async (version) => {
    rmSync(join(sandbox.dir, 'CLAUDE.md'), { force: true });
    sandbox.write({ 'apps/web/shop/AGENTS.md': rule('shop'), 'apps/web/shop/cart.tsx': '\n' });
    const read = use('Read', { file_path: join(sandbox.dir, 'apps/web/shop/cart.tsx') });
    const script = [[use('Bash', { command: 'cat apps/web/page.tsx' })], [read]];
    const { requests } = await runHost(sandbox, 'Go', { script, version });
    const held = requests.map(({ body }) => body.match(/(?<=RULE_)(web|tsx|shop)/g)?.sort());
    expect(held).toEqual([undefined, ['tsx', 'web'], ['shop', 'tsx', 'web']]);
  },
);
