import { StringDecoder } from 'node:string_decoder';

/** Characters kept whole, at the start and at the end. */
const ENDS = 4 * 1024 * 1024;
const MOST_KEPT = 32 * 1024 * 1024;
const LINES_AFTER_FAILURE = 100;
/** The lines of TAP, Go and Cargo that say which test ran and how it ended. */
const RESULT =
  /^\s*(?:(?:not )?ok\b|# Subtest: |1\.\.\d|test .* \.\.\. |Running |Doc-tests |--- [A-Z]+: |FAIL\b)|"Action":"(?!output)|"Output":"\s*(?:--- |FAIL|ok )/;
const FAILURE = /^\s*not ok\b|^---- |^failures:/;

/** A run's output in bounded memory: its start, its end, and in between the lines that give results. */
export class Transcript {
  readonly #decoder = new StringDecoder();
  readonly #kept: string[] = [];
  #keptSize = 0;
  #recent = '';
  #following = 0;

  add(chunk: Buffer): void {
    this.#recent += this.#decoder.write(chunk);
    if (this.#recent.length < 2 * ENDS) return;
    const cut = this.#recent.lastIndexOf('\n', ENDS) + 1 || ENDS;
    const older = this.#recent.slice(0, cut);
    const kept =
      this.#kept.length === 0
        ? older
        : older
            .split(/^/m)
            .filter((line) => this.#matters(line))
            .join('');
    // A slice would keep the whole text that it was cut from alive.
    if (this.#keptSize < MOST_KEPT) this.#kept.push(Buffer.from(kept).toString());
    this.#keptSize += kept.length;
    this.#recent = this.#recent.slice(cut);
  }

  text(): string {
    return this.#kept.join('') + this.#recent + this.#decoder.end();
  }

  #matters(line: string): boolean {
    const start = line.slice(0, 500);
    if (FAILURE.test(start)) this.#following = LINES_AFTER_FAILURE;
    return line.endsWith('\n') && (this.#following-- > 0 || RESULT.test(start));
  }
}
