import type { OnReadOpts } from 'node:net';

/**
 * Has a socket hand its bytes straight to `receive`, until that returns false. A first use of Node's streams, even just
 * for their end, costs a client milliseconds.
 */
export const chunksTo = (receive: (chunk: Buffer) => boolean): { onread: OnReadOpts } => ({
  onread: {
    buffer: Buffer.allocUnsafeSlow(64 * 1024),
    callback: (length, buffer) => receive(Buffer.from(buffer.subarray(0, length))),
  },
});
