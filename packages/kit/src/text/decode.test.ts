import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from './decode.js';

const encodings = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-16LE': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(text, 'utf16le').swap16(),
};

test.each(Object.entries(encodings))('%s comes back as written, with or without a byte order mark', (_, encode) => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), fc.constantFrom('', '\ufeff'), (text, mark) => {
    expect(decodeText(encode(`${mark}# ${text}\r\n`))).toBe(`# ${text}\r\n`);
  });
  fc.assert(property, { seed: 1 });
});

test('bytes that are not UTF-8 are Windows-1252', () => {
  expect(decodeText(Buffer.from('caf\xe9 \x93a\x94 \x80', 'latin1'))).toBe('café “a” €');
});

test('a stray byte among UTF-8 costs one character', () => {
  expect(decodeText(Buffer.concat([Buffer.from('認証 '), Buffer.of(0xff)]))).toBe('認証 \ufffd');
});

test('any bytes give a text no longer than they are', () => {
  const property = fc.property(fc.uint8Array(), (bytes) => {
    expect(decodeText(bytes).length).toBeLessThanOrEqual(bytes.length);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
