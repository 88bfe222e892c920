import type { Json, JsonObject } from '@prebrief/core';
import { isJsonList, isJsonObject } from '../json.js';
import { findByKey, findLabelled, findUrlPasswords } from '../secrets/credentials.js';
import { findPrivateKeys } from '../secrets/private-keys.js';
import { type Finder, findThroughUnseen, type Span } from '../secrets/span.js';
import { findTokens } from '../secrets/tokens.js';
import { SHORTEST, variableFinder } from '../secrets/variables.js';
import type { Environment } from '../settings/store.js';
import { NO_FORMAT, type Run } from './types.js';

export type Redact = (text: string) => string;

const MASK = '[redacted]';
/**
 * The fields of our own structures that hold keywords, ids, paths or an image, which a mask would
 * break. Every other field is masked, so a new one can't be forgotten.
 */
const NOT_TEXT =
  /^(decision|priority|display|outcome|state|age|action|events|pause|why|id|files|mediaType|data)$/;

/**
 * Masks the values of credential-like variables, and text in the shape of a secret, whole or cut.
 */
export function redactor(...envs: Environment[]): Redact {
  let finders: Finder[] | undefined;
  const find: Finder = (text) => {
    finders ??= [variableFinder(envs), findTokens, findPrivateKeys, findUrlPasswords, findLabelled];
    return finders.flatMap((each) => each(text));
  };
  return (text) => masked(text, findThroughUnseen(text, find));
}

function masked(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start > done || result === '') result += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/**
 * Masks JSON of any shape. `key` is the one that the value stands under, which may give it away.
 */
function redactField(key: string, value: Json, redact: Redact): Json {
  if (typeof value === 'string') return redact(masked(value, findByKey(key, value)));
  // A password of digits becomes a number when a provider parses a file of settings.
  if (
    typeof value === 'number' &&
    String(value).length >= SHORTEST &&
    redact(String(value)) === MASK
  )
    return MASK;
  if (isJsonList(value)) return value.map((item) => redactField(key, item, redact));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      redact(name),
      field && redactField(name, field, redact),
    ]),
  );
}

function redactOwn(key: string, value: Json, redact: Redact): Json {
  if (NOT_TEXT.test(key)) return value;
  // These two hold a provider's JSON, in which a key of that list means nothing.
  if (key === 'content' || key === 'detail') return redactField(key, value, redact);
  if (typeof value === 'string') return redact(value);
  if (isJsonList(value)) return value.map((item) => redactOwn(key, item, redact));
  if (!isJsonObject(value)) return value;
  return mapFields(value, (name, field) => redactOwn(name, field, redact));
}

/** A copy of one of our own structures, with all that a person or a model reads in it masked. */
export function redactTexts<Value extends object>(value: Value, redact: Redact): Value {
  const json: Json = JSON.parse(JSON.stringify(value));
  return JSON.parse(JSON.stringify(redactOwn('', json, redact)));
}

/** Leaves as it is what a program acts on, such as a tool's new input and the state. */
export function redactRun(run: Run, redact: Redact, { isActedOn } = NO_FORMAT): Run {
  const { updatedInput, stateUpdate, hostOutput, ...told } = run.result;
  const redactOutput = (output: JsonObject): JsonObject =>
    mapFields(output, (key, field) => {
      if (isActedOn(key)) return field;
      return isJsonObject(field) ? redactOutput(field) : redactField(key, field, redact);
    });
  const result: Run['result'] = { ...run.result, ...redactTexts(told, redact) };
  if (hostOutput) result.hostOutput = redactOutput(hostOutput);
  return { ...run, result, problems: redactTexts(run.problems, redact) };
}

const mapFields = (fields: JsonObject, change: (key: string, field: Json) => Json): JsonObject =>
  Object.fromEntries(
    Object.entries(fields).map(([key, field]) => [key, field && change(key, field)]),
  );
