// The calls of src/platform/process.h and console.h that any thread can answer.
import fs from 'node:fs';
import os from 'node:os';
import tty from 'node:tty';
import { fileURLToPath } from 'node:url';

// Each thread takes a stack out of 4 GiB, and a worker of Node's besides.
const MAX_THREADS = 32;

export const describeProcess = (): object => ({
  system: process.platform === 'win32' ? 'windows' : process.platform,
  id: process.pid,
  program: fileURLToPath(new URL('smelt.wasm', import.meta.url)),
  cores: os.availableParallelism(),
  maxThreads: MAX_THREADS,
  memory: os.totalmem(),
});

export function isRunning(_: Uint8Array, id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return (error as { code?: string }).code === 'EPERM';
  }
}

export const variable = (_: Uint8Array, name: string): string => process.env[name] ?? '';

export const isTerminal = (_: Uint8Array, descriptor: number): boolean => tty.isatty(descriptor);

export const outputFiles = (): string[] => ['/proc/self/fd/1', '/proc/self/fd/2'].filter((link) => fs.existsSync(link)).map((link) => fs.readlinkSync(link));
