import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, encodingMistake } from './decode.js';

const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE with a mark', (text) => utf16(`\ufeff${text}`)],
  ['UTF-16BE with a mark', (text) => utf16(`\ufeff${text}`).swap16()],
])('%s comes back as written', (_, encode) => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (body) => {
    const text = `# ${body}\ufffd\r\n`;
    expect([decodeText(encode(text)), encodingMistake(encode(text))]).toEqual([text, undefined]);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['Windows-1252', Buffer.from('caf\xe9 \x93a\x94', 'latin1')],
  ['Windows-1252 far into a file', Buffer.from(`${'a'.repeat(9000)}\xe9`, 'latin1')],
  ['Shift JIS', Buffer.of(0x94, 0x46, 0x8f, 0xd8)],
  ['UTF-16LE without a mark', utf16('plain')],
  ['UTF-16BE without a mark', utf16('plain').swap16()],
  ['UTF-32LE', Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0)],
  ['UTF-32BE', Buffer.of(0, 0, 0xfe, 0xff, 0, 0, 0, 0x61)],
])('%s is named as a mistake', (_, bytes) => {
  expect(encodingMistake(bytes)).toContain('neither UTF-8 nor UTF-16');
});

test('a stray byte among UTF-8 costs one character', () => {
  expect(decodeText(Buffer.concat([Buffer.from('認証 '), Buffer.of(0xff)]))).toBe('認証 \ufffd');
});
