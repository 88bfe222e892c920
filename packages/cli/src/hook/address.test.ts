import { expect, test } from 'vitest';
import { runtimeFolders, socketIn } from './address.js';

test('on Windows the address is a named pipe', () => {
  const [folder] = runtimeFolders({ TEMP: 'C:/Temp' }, 'win32');
  expect(socketIn(folder, 'main', ['C:\\project'], 'win32')).toMatch(
    /^\\\\\.\\pipe\\prebrief-[\da-f]{16}\.main$/,
  );
});

test("a macOS temporary folder leaves room for the socket's name", () => {
  const TMPDIR = '/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/';
  const [folder] = runtimeFolders({ TMPDIR }, 'darwin');
  expect(socketIn(folder, 'main', ['/p'.repeat(500)], 'darwin').length).toBeLessThanOrEqual(96);
});

test('a session id is never part of a path, and similar ids never share one', () => {
  const ids = ['../../x', ...Array.from({ length: 100_000 }, (_, index) => `s${index}`)];
  const sockets = ids.map((id) => socketIn('/f', 'sock', ['/p', id], 'linux'));
  expect(new Set(sockets).size).toBe(ids.length);
  expect(sockets[0]).toMatch(/^.f.[\da-f]{16}\.sock$/);
});
