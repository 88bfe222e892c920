import type { OnReadOpts } from 'node:net';

/** Has a socket hand its bytes straight to `receive`. A first use of Node's streams costs a client several milliseconds. */
export const chunksTo = (receive: (chunk: Buffer) => void): { onread: OnReadOpts } => ({
  onread: {
    buffer: Buffer.allocUnsafeSlow(64 * 1024),
    callback(length, buffer) {
      receive(Buffer.from(buffer.subarray(0, length)));
      return true;
    },
  },
});
