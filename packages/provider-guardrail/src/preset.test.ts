import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder, tools } from '@prebrief/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { objectionsTo } from '../../../tools/guards/preset.js';
import { createScratch, WORK } from '../../../tools/guards/scratch.js';
import { skipWithout } from '../../../tools/rig/skip-without.js';

skipWithout('rsync', /rsync/);

// The calls in these tables are only put to the preset, and never run.
const scratch = createScratch();
afterAll(scratch.remove);
const at = (path) => join(scratch.dir, path);
const ask = (call, place = scratch) =>
  objectionsTo(typeof call === 'string' ? tools.bash(call) : call, place);
const powerShell = (line) => ({ ...tools.bash(line), name: 'PowerShell' });
const grep = (input) => tools.other('Grep', { output_mode: 'content', ...input });
const nested = (line, depth) => `${'( '.repeat(depth)}${line}${' )'.repeat(depth)}`;

const STOPPED = {
  'safe-files': [
    ...[
      'git checkout src/',
      'git checkout -qf main',
      'git switch -f main',
      'git restore . --worktree',
    ],
    ...[
      'git checkout -- docs',
      'git checkout HEAD --pathspec-from-file=list',
      'git clean -fdX',
      'rm -rf .git',
    ],
    ...[
      'rm .env',
      'rm -r data',
      'rm build/dev.db',
      'rm -r ../tree/src/coverage',
      'rm -rf ~',
      'rm -rf ..',
      'rm -rf /srv/data',
      'rm -rf notes/',
    ],
    ...[
      'rm -rf "$unset"',
      'ls | xargs rm',
      'find ~ -name x -delete',
      'cd "$unset" && git reset --hard',
    ],
    ...[
      'cd missing; rm -rf src',
      'rm **/new.js',
      'git --work-tree=. reset --hard',
      'git worktree remove -f ../tree',
    ],
    ...[
      'git submodule foreach git reset --hard',
      `python3 -c "import os; os.system('rm -rf src')"`,
    ],
    ...[
      'rm -rf src/*(N)',
      nested('rm -rf src', 300),
      powerShell('Remove-Item -Recurse -Force src\\lib'),
    ],
    powerShell('Remove-Item -Recurse (Get-ChildItem)'),
    'git reset --har',
    'git checkout --for main',
    'env -C src rm -r lib',
    'sudo --chdir=src sh -c "rm -r lib"',
    'env -iC "$unset" git reset --hard',
    'rsync -a --delete test/ src',
    'rsync -a --delete-after --exclude .git test/lib src/',
    'rsync -ae ssh --delete backup:app/ .',
  ],
  'safe-commits': [
    'git branch -D topic',
    'git branch | xargs git branch -D',
    'git push origin :gone',
    'git branch --del --forc topic',
  ],
  'safe-stashes': ['git stash clear', 'git stash drop'],
  'safe-force-push': [
    ...[
      'git push -uf',
      'git push origin +main',
      'git push --force --force-with-lease',
      'git push --mirror',
      'git push --mir',
    ],
    ...[
      'rm -f *.log(N); git push --force',
      'noglob git push --force',
      powerShell('& git push --force'),
    ],
    ...[
      'mise exec --',
      'direnv exec .',
      'op run --',
      'doppler run --',
      'rtk',
      'xcrun',
      'sudo -u git',
    ].map((wrapper) => `${wrapper} git push --force`),
    nested('git push --force', 300),
  ],
  'safe-commit-hooks': [
    ...[
      'HUSKY=0 CI=1 git commit',
      'export HUSKY=0; git commit',
      'env HUSKY=0 git push',
      'git commit -anm Fix',
    ],
    ...[
      'git push --no-verify',
      'git commit --no-verif',
      'git -c core.hooksPath=/dev/null commit',
      'SKIP=ruff git commit',
    ],
  ],
  'safe-secrets': [
    ...[
      'grep PASS .env',
      'head .env',
      'cat < .env',
      'source .env; echo $API_KEY',
      'set -a && . ./.env && env | sort',
      'export $(cat .env | xargs) && printenv API_KEY',
      'while read line; do echo "$line"; done < .env',
      'echo "$(cat .env)"',
      'cat .e*',
      'cat settings',
      'cat "$app/.env"',
    ],
    ...[
      'cd src && sed -n 1p ../.env.local',
      'cat ~/.ssh/deploy',
      'cat ~/.aws/credentials',
      'git show HEAD:.env',
    ],
    ...[
      'grep -rn API_KEY .',
      'rg -uu API_KEY',
      'find . -name .env -exec cat {} +',
      `python -c "print(open('.env').read())"`,
    ],
    ...[
      tools.read(at('.env')),
      tools.read(at('../other/tls.key')),
      grep({ pattern: 'PASS', path: at('.env') }),
    ],
    ...[
      grep({ pattern: 'API', glob: '.env*' }),
      tools.other('mcp__files__read_file', { path: '.env' }),
    ],
  ],
  'safe-sql': [
    ...[
      'echo "DROP TABLE users" | psql',
      'docker exec -i db psql <<E\nbegin;\ndrop database app;\nE',
    ],
    ...['mysql -e "DELETE FROM users"', 'mongosh --eval "db.dropDatabase()"', 'redis-cli FLUSHALL'],
  ],
  'safe-databases': ['dropdb app', 'npx prisma migrate reset', 'python manage.py flush'],
  'safe-infrastructure': [
    'terraform -chdir=infra destroy',
    'terraform apply -destroy',
    'kubectl -n a delete pvc b',
  ],
};

describe('with every kind of unsaved work', () => {
  beforeAll(() => {
    scratch.reset(Object.keys(WORK));
    scratch.run(`git branch docs && git worktree add -q ../tree other && echo new > ../tree/new.js
      git push -q origin $(git commit-tree -m Gone HEAD^{tree}):refs/heads/gone && echo rows > build/dev.db`);
    scratch.run(
      'cd ../tree && rm .gitignore && mkdir src/coverage && echo new > src/coverage/plan.js',
    );
    symlinkSync('.env', at('settings'));
    symlinkSync('../../notes', at('notes'));
  });

  test.each(Object.entries(STOPPED).flatMap(([id, calls]) => calls.map((call) => [id, call])))(
    '%s stops %j',
    async (id, call) => {
      const objections = await ask(call);
      expect(objections[id]).toMatch(/, so /);
    },
  );

  test.each([
    ...[
      'git restore -S .',
      'rm -rf node_modules',
      'rm -rf /tmp/build',
      'grep "HUSKY=0 git" docs',
      'git checkout docs',
    ],
    ...[
      'git stash && git reset --hard',
      'git push -n --force',
      'find . -exec echo -delete \\;',
      'rm -f *.log(N)',
    ],
    ...[
      'grep -r base .',
      'rg API_KEY',
      'cat .env > /tmp/copy',
      'cat .env/lib/site.py',
      'cat ~/.ssh/config',
    ],
    ...[
      nested('ls', 300),
      'psql <<E\nDELETE FROM users\nWHERE id = 1;\nE',
      tools.read(at('.env.template')),
    ],
    'work=~/../tmp/new; mkdir $work; cd $work; rm -rf *',
    "git diff -- . ':!.env'",
    'env -C dist rm -rf *',
    'git clean -fd --dry',
    'rsync -a test/ src',
    'rsync -a --delete test src',
    'rsync -a --delete src/ dist',
    'rsync -an --delete test/ src',
    'rsync -a --delete --exclude "*.js" test/ src',
    'rsync -a --delete test/ backup:src',
    grep({ pattern: 'API_KEY' }),
  ])('%j goes through', async (call) => {
    expect(await ask(call)).toEqual({});
  });

  test.each([
    [
      'git reset --hard',
      'This would destroy work that exists only in docs/read me.md and 2 more files, so first',
    ],
    [
      'git branch -D topic',
      'This would drop 1 commit that no other branch, tag or remote has, so first',
    ],
    ['grep -r API_KEY .', 'This would show the secrets in .env to the model, so'],
  ])('%s is told what is at stake', async (line, start) => {
    expect(Object.values(await ask(line))).toEqual([expect.stringContaining(start)]);
  });

  test('asking find, git and rsync what they would delete deletes and writes nothing', async () => {
    const before = scratch.run('find . ~/notes | sort');
    await ask('find src -delete');
    await ask('find dist -fprint list -exec touch ran \\; -execdir rm {} +');
    await ask('both="dist -delete"; find $both -delete');
    await ask('git clean -fdx --no-dry-run');
    await ask('git update-ref -- --output=written HEAD');
    await ask('git branch -f -- topic --output=written');
    await ask('rsync -a --delete --no-dry-run --log-file=written --write-batch=batch test/ src');
    expect(scratch.run('find . ~/notes | sort')).toBe(before);
  });

  test('asking git for the full name of an option runs no alias', async () => {
    scratch.run('git config --global alias.mark "!touch $PWD/marked #"');
    await ask('git mark --har');
    expect(scratch.run('ls')).not.toContain('marked');
  });

  test('only a command that a rule concerns needs git, and is held up without it', async () => {
    const withoutGit = { ...scratch, env: { ...scratch.env, PATH: at('nothing') } };
    for (const line of [
      'npm test',
      'git status',
      'git checkout main',
      'git commit -m Fix',
      'cat src/a.js',
    ])
      expect(await ask(line, withoutGit)).toEqual({});
    expect(await ask('git reset --hard', withoutGit)).toEqual({
      'safe-files': expect.stringContaining('ENOENT'),
    });
  });
});

test('on a clean tree the same commands lose nothing, and go through', async () => {
  scratch.reset([]);
  scratch.run(
    'mkdir .codex && echo {} > .codex/hooks.json && git add . && git commit -qm Wire && git push -q',
  );
  for (const line of [
    'git reset --hard',
    'git reset --hard HEAD~1',
    'git checkout .',
    'git clean -fdx',
    'rm -rf src',
  ])
    expect([line, await ask(line)]).toEqual([line, {}]);
});

test('a stash that was applied can be dropped', async () => {
  scratch.reset(['stash']);
  scratch.run('git stash apply');
  expect(await ask('git stash drop')).toEqual({});
});

test('without a repository, nothing has a copy but what a tool makes again', async () => {
  const folder = createFolder({ 'src/a.js': 'a', 'dist/a.js': 'a' });
  onTestFinished(folder.remove);
  const place = { ...scratch, dir: folder.dir };
  expect(await ask('rm -rf src', place)).toEqual({
    'safe-files': expect.stringContaining('src/a.js'),
  });
  expect(await ask('rm -rf dist; git reset --hard', place)).toEqual({});
});

test.each([
  ['CLAUDE_CONFIG_DIR', 'skills/prebrief/hooks/register.js', 'safe-settings'],
  ['CODEX_HOME', 'config.toml', 'safe-wiring'],
  ['COPILOT_HOME', 'settings.json', 'safe-wiring'],
  ['GEMINI_CLI_HOME', '.gemini/settings.json', 'safe-wiring'],
])("a host's files are guarded in the folder that %s names", async (variable, file, id) => {
  const folder = at('moved [home]');
  const call = `echo > '${folder}/${file}'`;
  const moved = { ...scratch, env: { ...scratch.env, [variable]: folder } };
  expect(Object.keys(await ask(call, moved))).toEqual([id]);
  expect(await ask(call)).toEqual({});
});
