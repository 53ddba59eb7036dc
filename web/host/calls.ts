// How a call of src/platform/node/host.cpp reaches a function here, and how its result gets back.

/** Its first argument is the caller's own memory, which it may read and write until it ends. */
export type HostFunction = (data: Uint8Array, ...args: never[]) => unknown;

/** A result with bytes beside its JSON. */
export class WithBytes {
  constructor(readonly value: unknown, readonly bytes: Uint8Array) {}
}

export interface Outcome {
  value?: unknown;
  bytes?: Uint8Array;
  code?: string;
}

export const outcomeOf = (result: unknown): Outcome => (result instanceof WithBytes ? { ...result } : { value: result });

export const outcomeOfError = (error: unknown): Outcome => ({ code: (error as { code?: string }).code ?? 'EIO' });

/** The part of `smeltHost` that imports.js uses. */
export function hostCalling(run: (name: string, data: Uint8Array, args: never[]) => Outcome): { call(call: Uint8Array, data: Uint8Array): number; takeReply(into: Uint8Array): void } {
  const decoder = new TextDecoder();
  const encoder = new TextEncoder();
  let text = new Uint8Array();
  let bytes: Uint8Array | undefined;
  return {
    call(call, data) {
      // A decoder takes no shared memory.
      const [name, args] = JSON.parse(decoder.decode(call.slice())) as [string, never[]];
      const outcome = run(name, data, args);
      text = encoder.encode(`${JSON.stringify({ value: outcome.value, code: outcome.code })}\0`);
      bytes = outcome.bytes;
      return text.length + (bytes?.length ?? 0);
    },
    takeReply(into) {
      into.set(text);
      if (bytes) into.set(bytes, text.length);
      bytes = undefined;
    },
  };
}
