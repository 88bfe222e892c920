// The entries of one event get a message each. A large text in them crosses to a process once, and they share it there.
import type { Message } from './channel.js';

const LARGE = 16_384;
const MARK = '\0text ';

/** A message as it is; or one that refers to texts, with those that are new; or word that the texts can go. */
export type Parcel = Message | { json: string; added: string[] } | { forget: true };

export function sendingTextsOnce(send: (parcel: Parcel) => void): (message: Message) => void {
  const numbers = new Map<string, number>();
  const forget = (): void => {
    numbers.clear();
    send({ forget: true });
  };
  return (message) => {
    const added: string[] = [];
    let refers = false;
    const json = JSON.stringify(message, (_, value: unknown) => {
      // A text that looks like a reference goes by reference too, so it is never taken for one.
      if (typeof value !== 'string' || (value.length < LARGE && !value.startsWith(MARK))) return value;
      refers = true;
      if (!numbers.has(value) && !added.includes(value)) added.push(value);
      return MARK + (numbers.get(value) ?? numbers.size + added.indexOf(value));
    });
    send(refers ? { json, added } : message);
    if (numbers.size === 0 && added.length > 0) setImmediate(forget);
    for (const text of added) numbers.set(text, numbers.size);
  };
}

export function restoringTexts(receive: (message: Message) => void): (parcel: Parcel) => void {
  let texts: string[] = [];
  const restore = (_: string, value: unknown): unknown =>
    typeof value === 'string' && value.startsWith(MARK) ? texts[Number(value.slice(MARK.length))] : value;
  return (parcel) => {
    if ('forget' in parcel) texts = [];
    else if ('json' in parcel) {
      texts = texts.concat(parcel.added);
      receive(JSON.parse(parcel.json, restore));
    } else receive(parcel);
  };
}
