// What only the main thread can do for the process: print, take signals, and end.
import os from 'node:os';
import type { HostFunction } from './calls.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function signalFunctions(interrupt: (signal: number) => void): Record<string, HostFunction> {
  return {
    print(text: Uint8Array, name: 'stdout' | 'stderr'): Promise<void> {
      // Nobody may be reading any more, which is no reason to stop.
      if (process[name].listenerCount('error') < 2) process[name].on('error', () => {});
      return new Promise((resolve) => process[name].write(text.slice(), () => resolve()));
    },
    catchInterrupts(): void {
      for (const name of SIGNALS) process.removeAllListeners(name).once(name, () => interrupt(os.constants.signals[name]));
    },
    endProcess(_: Uint8Array, signal: number): void {
      if (signal === 0) process.exit(0);
      process.kill(process.pid, signal);
    },
  };
}
