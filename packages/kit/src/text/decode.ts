/** Decodes UTF-8 or UTF-16, with or without a byte order mark, and else Windows-1252. Line ends stay. */
export function decodeText(bytes: Uint8Array): string {
  const wide = utf16Of(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // A stray byte among real UTF-8 characters doesn't make the whole text Windows-1252.
    const lenient = new TextDecoder().decode(bytes);
    if (/[\u0080-\ufffc]/.test(lenient)) return lenient;
    // Without `stream`, some Node releases read it as Latin-1, which has no curly quotes or euro sign.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

function utf16Of(bytes: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return undefined;
}
