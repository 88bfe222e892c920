import { expect, test } from 'vitest';
import { secretKeys, withoutSecrets } from './secrets.js';

const env = { SERVICE_TOKEN: 'made-up-value' };

test.each([
  { apiToken: 'abc' },
  { headers: { password: 'abc' } },
  { args: ['--auth', 'made-up-value'] },
  { baseUrl: 'https://me:abc@jira.example.com' },
  { command: 'API_TOKEN=abcdefgh123 ./check.sh' },
  { text: `ghp_${'x'.repeat(36)}` },
])('%j holds a secret', (fields) => {
  expect(Object.values(withoutSecrets(fields, env))).toEqual(['[redacted]']);
});

test('talk of tokens is no secret', () => {
  const fields = {
    maxTokens: 5,
    tokenEnv: 'MINE',
    token: '$MINE',
    command: 'API_TOKEN=$MINE ./x',
    pattern: 'password=.*',
  };
  expect(secretKeys(fields, env)).toEqual([]);
});
