// The standard input of src/platform/console.h, which only Node's main thread can wait for.
import { WithBytes } from './calls.js';

let pieces: AsyncIterator<Buffer> | undefined;

export async function readInput(): Promise<WithBytes> {
  pieces ??= process.stdin[Symbol.asyncIterator]();
  const { value, done } = await pieces.next();
  return new WithBytes(null, done ? new Uint8Array() : new Uint8Array(value));
}
