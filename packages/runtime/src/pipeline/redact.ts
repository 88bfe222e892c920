import type { Json } from '@prebrief/core';
import { isJsonList } from '../json.js';
import type { Environment } from '../settings/store.js';

export type Redact = (text: string) => string;

const MASK = '[redacted]';
const SECRET_NAME =
  /TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(^|_)(KEY|PASS|PAT|AUTH|DSN)$|_(API|ACCESS|PRIVATE)_KEY/i;
/** Such variables hold where or how a credential is kept, and not the credential. */
const ABOUT_A_SECRET = /_(FILE|PATH|DIR|URL|NAME|TYPE|HELPER|STORE|TOKENS)$|^GIT_CONFIG_KEY/i;

// Each repeat is bounded or can't overlap its neighbour, so that no text makes them slow.
const TOKENS = new RegExp(
  `(?<![\\w-])(?:${[
    /gh[pousr]_[A-Za-z0-9]{30,}/,
    /github_pat_\w{30,}/,
    /glpat-[\w-]{20,}/,
    /npm_[A-Za-z0-9]{36}/,
    /sk-(?:ant|proj)-[\w-]{20,}/,
    /sk-[A-Za-z0-9]{32,}/,
    /[sr]k_(?:live|test)_[A-Za-z0-9]{16,}/,
    /xox[abeprs]-[\w-]{10,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /AIza[\w-]{35}/,
    /ATATT[\w=-]{20,}/,
    /eyJ[\w-]{8,4000}\.eyJ[\w-]{8,8000}\.[\w-]+/,
  ]
    .map((shape) => shape.source)
    .join('|')})`,
  'g',
);
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[A-Za-z0-9+/=\s:,\\]|-(?!----)){0,16000}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g;
const URL_PASSWORD = /(:\/\/[^\s/:@"]{0,200}:)[^\s/"]{1,500}(?=@)/g;
const AUTHORIZATION = /(authorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token) )[\w.~+/=-]{8,}/gi;

/** Masks the values of credential-like variables, and text in the shape of a well-known secret. */
export function redactor(env: Environment): Redact {
  const values = Object.entries(env)
    .flatMap(([name, value = '']) => {
      const isSecret = value.length >= 8 && SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);
      return isSecret && !/^(~?\/[\w.-]+){2,}$/.test(value) ? [value, JSON.stringify(value).slice(1, -1)] : [];
    })
    .sort((a, b) => b.length - a.length);
  return (text) =>
    values
      .reduce((masked, value) => masked.replaceAll(value, MASK), text)
      .replace(PRIVATE_KEY, MASK)
      .replace(TOKENS, MASK)
      .replace(URL_PASSWORD, `$1${MASK}`)
      .replace(AUTHORIZATION, `$1${MASK}`);
}

export function redactJson(value: Json, redact: Redact): Json {
  if (typeof value === 'string') return redact(value);
  if (value === null || typeof value !== 'object') return value;
  if (isJsonList(value)) return value.map((item) => redactJson(item, redact));
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [redact(key), field === undefined ? field : redactJson(field, redact)]),
  );
}
