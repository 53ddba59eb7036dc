// Runs a command in a process of its own, so that it blocks nothing and can be ended at any time.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { programCommand } from './program.js';
import type { BytesResult, Control, Progress, Report } from './report.js';

export interface ProcessControl extends Control {
  /** The folder from which relative paths start. */
  cwd?: string;
  /** Gets each report. A watch and a server have one for each build. */
  onReport?: (report: Report) => void;
}

type Line = Report | { ok?: undefined; progress?: Progress; written?: string; number?: number };

/** With `inputs`, the command sees those files and no disk. */
export async function runRequest(command: string, options: object, control: ProcessControl, inputs?: Record<string, Uint8Array>): Promise<BytesResult> {
  const { signal } = control;
  signal?.throwIfAborted();
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'smelt-request-'));
  try {
    const numbered = (number: number): string => path.join(folder, String(number));
    for (const [number, bytes] of Object.values(inputs ?? {}).entries()) await fs.writeFile(numbered(number), bytes);
    await fs.writeFile(path.join(folder, 'request.json'), JSON.stringify({ command, options, files: inputs && Object.keys(inputs) }));
    signal?.throwIfAborted();

    const [program, ...args] = programCommand();
    const child = spawn(program, [...args, '--request', path.join(folder, 'request.json')], { cwd: control.cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    const stop = (): void => void child.kill();
    signal?.addEventListener('abort', stop);
    process.on('exit', stop);
    const closed = once(child, 'close');
    closed.catch(() => {});
    let complaint = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    let report: Report | undefined;
    const written = new Map<string, number>();
    try {
      for await (const text of createInterface(child.stdout)) {
        const line = JSON.parse(text) as Line;
        if (line.ok !== undefined) {
          report = line;
          control.onReport?.(line);
        } else if (line.progress) {
          control.onProgress?.(line.progress);
        } else {
          written.set(line.written!, line.number!);
        }
      }
    } catch (error) {
      stop();
      throw error;
    } finally {
      await closed.finally(() => {
        signal?.removeEventListener('abort', stop);
        process.off('exit', stop);
      });
    }
    signal?.throwIfAborted();
    if (!report || child.signalCode) throw new Error(`smelt ${command} ended with ${child.signalCode ?? `status ${child.exitCode}`}\n${complaint}`);
    const files: [string, Uint8Array][] = [];
    for (const [name, number] of written) files.push([name, await fs.readFile(numbered(number))]);
    return { report, files: Object.fromEntries(files) };
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
