import { connect } from 'node:net';

/** The process answers at least every few seconds, if only to say that it is still working. */
const SILENCE_MS = 15_000;

export type Response =
  | { kind: 'answered'; status: number; body: string }
  /** Nothing was sent. `ECONNREFUSED` means that a dead process left its socket. */
  | { kind: 'unreached'; code?: string }
  /** The process may have begun. */
  | { kind: 'interrupted'; silent: boolean };

/** One HTTP request over a bare socket, which loads faster than node:http. */
export function request(socketPath: string, path: string, body: string): Promise<Response> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let [connected, silent] = [false, false];
    let code: string | undefined;
    const socket = connect(socketPath, () => {
      connected = true;
      socket.write(`POST /${path} HTTP/1.0\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    });
    socket.setTimeout(SILENCE_MS, () => {
      silent = true;
      socket.destroy();
    });
    socket.on('data', (chunk) => chunks.push(chunk));
    socket.on('error', (error: NodeJS.ErrnoException) => {
      code = error.code;
    });
    socket.on('close', () => {
      const text = Buffer.concat(chunks).toString();
      // Every reply is one line of JSON, so a reply without its line end was cut off.
      const isWhole = text.endsWith('}\n');
      if (isWhole)
        resolve({
          kind: 'answered',
          status: Number(text.slice(9, 12)),
          body: text.slice(text.indexOf('\r\n\r\n') + 4),
        });
      else resolve(connected ? { kind: 'interrupted', silent } : { kind: 'unreached', code });
    });
  });
}
