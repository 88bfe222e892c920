import type { ContextBlock, JsonObject } from '@prebrief/core';
import type { Decoded, SaveFile } from '../host-adapter.js';
import type { Image, OutputFormat } from '../pipeline/types.js';
import { messageOf } from '../problems/fault.js';

/** One event's images. Those that the host doesn't take inline become files. */
export class Images {
  /** The hook output that carries the inline ones. */
  hostOutput: JsonObject = {};

  constructor(
    private readonly decoded: Decoded,
    private readonly save: SaveFile,
    private readonly format: OutputFormat,
  ) {}

  readonly place = (
    image: Image,
    passed: JsonObject,
  ): { text: string; blocks?: ContextBlock[] } => {
    try {
      const inline = this.decoded.inlineImage?.(
        image,
        this.format.merge(passed, this.hostOutput),
        this.save,
      );
      this.hostOutput = this.format.merge(this.hostOutput, inline?.hostOutput ?? {});
      if (inline) return inline;
      const file = this.save(
        'image',
        image.mediaType.replace('image/', ''),
        Buffer.from(image.data, 'base64'),
      );
      return { text: `[Image saved at ${file}; the Read tool shows it.]` };
    } catch (error) {
      return { text: `[An image could not be saved: ${messageOf(error)}]` };
    }
  };
}
