import { events, runProvider, tools } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import guardrail from '../index.js';

const FORCE_PUSH = { command: 'git push', flags: ['--force', '-f'] };
const send = (tool, rule) =>
  runProvider(guardrail, events.beforeTool(tool), { options: { ...rule, deny: 'No.' } });
async function isDenied(line, rule = FORCE_PUSH) {
  const { decision, problems } = await send(tools.bash(line), rule);
  expect(problems).toEqual([]);
  return decision === 'deny';
}

test.each([
  'git push -f',
  'git push origin main --force',
  'git push -vfu origin main',
  'git -C x push --force',
  'git -c user.name="A B" --no-pager --git-dir .git push -f',
  'git push origin \\\n  --force',
  'git push --for\\\nce',
  `"git" 'push' --"force"`,
  "git push $'\\x2df'",
  '\\git push -f',
  '/usr/bin/git push -f',
  'git.exe push -f',
  'GIT_TRACE=1 A=$(pwd) git push -f 2>&1',
  'env -i -u HOME A=1 git push -f',
  'env -S "git push -f"',
  'sudo -Eu deploy -- nice -n 5 timeout -s KILL 5m git push -f',
  'time ! command git push -f',
  'nohup git push -f &',
  'flock /tmp/lock -c "git push -f"',
  'echo a | xargs -I{} git push -f origin {}',
  'find . -name .git -execdir git push -f \\;',
  'bash -euo pipefail -lc "cd x; sh -c \'git push -f\'"',
  'bash +x -c -- "git push -f"',
  'eval "git push" -f',
  'bash <<EOF\ngit push -f\nEOF',
  "cat <<'EOF' | sudo sh\ngit push -f\nEOF",
  'sh <<< "git push -f"',
  'echo "git push -f" | bash',
  'cat <<EOF\n$(git push -f)\nEOF',
  'git commit -m "Done `git push -f`"',
  'diff <(git push -f) x',
  'export A=$(git push -f)',
  'for r in a b; do if true; then git push "$r" -f; fi; done',
  'case a in a) git push -f;; esac',
  'up() { git push -f; }; up',
  'git push -f\necho "unclosed',
  'constructor git push -f',
  'watch -n 5 "git push -f"',
])('a force push is seen in %j', async (line) => {
  expect(await isDenied(line)).toBe(true);
});

test.each([
  'git push',
  'git push --force-with-lease --force-if-includes --follow-tags',
  'git push && rm --force x',
  'git push | tail -f',
  'git push origin fix-f',
  'git push -o -f',
  'git push -oforce',
  'git push origin -- -f',
  'git push # --force',
  'git -C push fetch -f',
  'git --no-pager log push -f',
  'git stash push -f',
  'legit push -f',
  'echo git push -f',
  'echo "git push -f" | tee notes.md',
  "echo '$(git push -f)'",
  'git commit -m "git push --force"',
  'cat <<EOF\ngit push --force\nEOF',
  "cat <<'EOF'\n$(git push --force)\nEOF",
  `git commit -m "$(cat <<'EOF'\nDon't git push -f (ever)\ngit push -f\nEOF\n)"`,
  'bash notes.sh <<EOF\ngit push -f\nEOF',
  'sh -c "echo $0" "git push -f"',
  'command -v git push -f',
  'timeout -f 5 git push',
  'gh pr create --body "git push -f"',
  'npm install git push -f',
  '',
])('and none in %j', async (line) => {
  expect(await isDenied(line)).toBe(false);
});

test.each([
  [{ command: 'rm -rf' }, 'rm -f x -r', 'rm -r x; rm -f y'],
  [{ command: 'rm', flags: ['-rf'] }, 'rm -vfr x', 'rm -r x'],
  [{ command: 'find', flags: ['-delete'] }, 'find . -delete', 'find . -depth -ls'],
  [{ command: 'git branch', flags: ['-C'] }, 'git branch -C a b', 'git -C x branch'],
  [
    { command: 'git', flags: ['--no-verify'] },
    'git -C x merge --no-verify',
    'git commit -m --no-verify',
  ],
  [{ command: 'npm install', flags: ['-g'] }, 'npm -g install x', 'npm install x'],
  [
    { command: 'npm publish', flags: ['--tag=latest'] },
    'npm publish --tag latest',
    'npm publish --tag=next latest',
  ],
  [{ command: 'gh pr merge' }, 'gh -R a/b pr merge 1', 'gh pr view merge'],
  [{ command: 'cargo publish' }, 'cargo +nightly publish', 'cargo help publish'],
  [{ command: 'sudo' }, 'ls && sudo ls', 'man sudo'],
  [
    { command: 'prisma migrate reset' },
    'pnpm -F db exec prisma migrate reset',
    'pnpm add prisma migrate reset',
  ],
  [{ command: './deploy.sh' }, 'scripts/deploy.sh', 'cat deploy.sh'],
  [{ command: 'npm publish' }, 'npm -s publish', 'npm -s run publish'],
  [
    { command: 'kubectl delete', flags: ['-n=prod'] },
    'kubectl delete pod a -nprod',
    'kubectl -ndev delete pod prod',
  ],
  [{ command: 'git commit', flags: ['-n'] }, 'git commit -u -n', 'git commit -uno -Snick'],
  [{ command: 'node bin/ship.js' }, 'node ./bin/ship.js', 'node ship.js'],
  [
    { command: `node '${import.meta.filename}'` },
    'node ../rules/command.test.ts',
    'node lib/command.test.ts',
  ],
  [{ command: 'rm -r /tmp' }, 'rm -r /tmp/', 'rm -r ./tmp'],
  [
    { command: ['helm uninstall', 'npm publish'], unless: ['--dry-run'] },
    'npm publish',
    'npm publish --dry-run',
  ],
  [{ command: 'git reset --hard' }, 'git reset --har', 'git reset --mix'],
  [{ command: 'git push --force-with-lease' }, 'git push --force-w=a', 'git push --force'],
  [{ command: 'CI=1 make' }, 'CI=1 A=2 make', 'CI=1 ls; CI=0 make'],
  [
    { command: 'git push', pattern: ' main$' },
    'git push origin "main"',
    'git push; git checkout main',
  ],
])('%j stops %j and not %j', async (rule, stopped, allowed) => {
  expect([await isDenied(stopped, rule), await isDenied(allowed, rule)]).toEqual([true, false]);
});

test('any tool that has a command is read alike, and no prompt or file is', async () => {
  const line = 'git push -f';
  const prompt = runProvider(guardrail, events.prompt(line), {
    options: { ...FORCE_PUSH, deny: 'No.' },
  });
  const calls = [{ ...tools.bash(line), name: 'Monitor' }, tools.edit('/a.sh', line)];
  const results = await Promise.all([...calls.map((call) => send(call, FORCE_PUSH)), prompt]);
  expect(results.map(({ decision }) => decision)).toEqual(['deny', 'continue', 'continue']);
});

test('however a command is wrapped, it matches unless some layer only quotes it', async () => {
  const quoted = (line) => `'${line.replaceAll("'", "'\\''")}'`;
  const runs = [
    (line) => `( ${line} )`,
    (line) => `true && { ${line}; } | cat`,
    (line) => `x="$( ${line} )"`,
    (line) => `A=1 timeout 5 sh -c ${quoted(line)}`,
    (line) => `eval ${quoted(line)}`,
  ];
  const quotes = (line) => `git commit -m ${quoted(line)}`;
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...runs, quotes), { maxLength: 5 }),
    async (layers) => {
      expect(await isDenied(layers.reduce((line, wrap) => wrap(line), 'git push -f'))).toBe(
        !layers.includes(quotes),
      );
    },
  );
  await fc.assert(property, { seed: 13 });
});

test('a long command line is read to its end', async () => {
  expect(await isDenied(`${'echo a b c && '.repeat(5000)}git push -f`)).toBe(true);
});

test.each([
  `${'env '.repeat(500)}git push -f`,
  `${'( '.repeat(1000)}git push -f${' )'.repeat(1000)}`,
  `${'echo $('.repeat(1000)}git push -f${')'.repeat(1000)}`,
])('one that is nested too deeply for the parser is still read (%#)', async (line) => {
  expect([await isDenied(line), await isDenied(line.replace(' -f', ''))]).toEqual([true, false]);
});
