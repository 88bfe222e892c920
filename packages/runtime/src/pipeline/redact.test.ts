import { expect, test } from 'vitest';
import { redactor } from './redact.js';

const redact = redactor({
  MY_API_TOKEN: 'hunter2-hunter2',
  DB_PASSWORD: 'quo"ted-secret',
  GIT_AUTHOR_NAME: 'Somebody Long',
  SSH_AUTH_SOCK: '/run/agent.sock',
  GOOGLE_APPLICATION_CREDENTIALS: '/etc/key.json',
  MAX_THINKING_TOKENS: '12345678',
});

test.each([
  ['a hunter2-hunter2 b', 'a [redacted] b'],
  [JSON.stringify('quo"ted-secret'), '"[redacted]"'],
  [`x ghp_${'a1'.repeat(18)}.`, 'x [redacted].'],
  [`AKIA${'A'.repeat(16)}`, '[redacted]'],
  ['https://me:p@ss@example.com/a', 'https://me:[redacted]@example.com/a'],
  ['Authorization: Bearer abcdef123456', 'Authorization: Bearer [redacted]'],
  [
    ['-----BEGIN RSA', 'PRIVATE KEY-----\nMIIE\n-----END RSA', 'PRIVATE KEY-----\nafter'].join(' '),
    '[redacted]\nafter',
  ],
])('masks %j', (text, masked) => {
  expect(redact(text)).toBe(masked);
});

test.each([
  'commit 3f786850e387550fdab836ed7e6dc881de23001b by Somebody Long',
  '/run/agent.sock /etc/key.json 12345678',
  'http://localhost:3000/@scope/name and task-list-of-many-many-many-many-things',
  'git@github.com:acme/app.git',
])('leaves %j', (text) => {
  expect(redact(text)).toBe(text);
});
