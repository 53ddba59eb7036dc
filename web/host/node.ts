// The host under Node. Each of smelt's threads is a worker, which does its own file calls. For whatever needs an event
// loop, it asks the main thread and sleeps until that has answered.
import { createRequire } from 'node:module';
import threads from 'node:worker_threads';
import { type HostFunction, type Outcome, hostCalling, outcomeOf, outcomeOfError } from './calls.js';
import * as client from './client.js';
import * as disk from './disk.js';
import * as input from './input.js';
import * as locks from './locks.js';
import * as machine from './machine.js';
import * as server from './server.js';
import { signalFunctions } from './signals.js';
import * as watcher from './watcher.js';

interface Question {
  name: string;
  data: Uint8Array;
  args: never[];
  answered: Int32Array;
}

interface Program {
  _smeltInterrupt(signal: number): void;
}

let program: Program | undefined;
const onAnyThread: Record<string, HostFunction> = { ...disk, ...locks, ...machine };
const onMainThread: Record<string, HostFunction> = { ...client, ...input, ...server, ...watcher, ...signalFunctions((signal) => program?._smeltInterrupt(signal)) };

function answerOn(port: threads.MessagePort): void {
  port.on('message', async ({ name, data, args, answered }: Question) => {
    port.postMessage(await (async () => outcomeOf(await onMainThread[name]!(data, ...args)))().catch(outcomeOfError));
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
}

let line: { port: threads.MessagePort; answered: Int32Array } | undefined;

function askMainThread(name: string, data: Uint8Array, args: never[]): Outcome {
  if (!line) {
    const { port1, port2 } = new threads.MessageChannel();
    threads.parentPort!.postMessage({ smeltPort: port2 }, [port2]);
    line = { port: port1, answered: new Int32Array(new SharedArrayBuffer(4)) };
  }
  Atomics.store(line.answered, 0, 0);
  line.port.postMessage({ name, data, args, answered: line.answered } satisfies Question);
  while (Atomics.load(line.answered, 0) === 0) Atomics.wait(line.answered, 0, 0);
  return threads.receiveMessageOnPort(line.port)!.message as Outcome;
}

class Thread extends threads.Worker {
  constructor(file: URL, options: threads.WorkerOptions) {
    // A file may be closed by another thread than opened it, and passes recurse as deep as a hierarchy goes.
    super(file, { ...options, trackUnmanagedFds: false, execArgv: [], resourceLimits: { stackSizeMb: 16 } });
    this.on('message', ({ smeltPort }: { smeltPort?: threads.MessagePort }) => smeltPort && answerOn(smeltPort));
  }
}

Object.assign(globalThis, {
  smeltHost: {
    ...hostCalling((name, data, args) => {
      const local = onAnyThread[name] ?? (threads.isMainThread ? onMainThread[name] : undefined);
      try {
        return local ? outcomeOf(local(data, ...args)) : askMainThread(name, data, args);
      } catch (error) {
        return outcomeOfError(error);
      }
    }),
    async start(startWasm: (options: object) => Promise<Program>): Promise<void> {
      if (!threads.isMainThread) return;
      // Emscripten takes its kind of worker from there.
      Object.assign(createRequire(import.meta.url)('node:worker_threads') as object, { Worker: Thread });
      program = await startWasm({ onExit: (status: number) => process.exit(status) });
    },
  },
});
