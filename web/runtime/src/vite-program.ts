// Runs the smelt program for the Vite plugin.
import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import type { Logger } from 'vite';

/** One line of `--json`. */
export interface Report {
  ok: boolean;
  url?: string;
  built?: number;
  cached?: number;
  baked?: { path: string }[];
  messages: { severity: 'note' | 'warning' | 'error'; code: string; file: string; text: string; advice: string }[];
}

const describe = ({ severity, code, file, text, advice }: Report['messages'][number]): string =>
  `${severity}[${code}]: ${file && `${file}: `}${text}${advice && `\n  ${advice}`}`;

/** Returns a function that logs the messages of a report, other than those that the one before it had. */
export function messageLogger(logger: Logger): (report: Report) => void {
  let shown = new Set<string>();
  return ({ messages }) => {
    for (const message of messages.filter((each) => !shown.has(describe(each)))) {
      logger[({ note: 'info', warning: 'warn', error: 'error' } as const)[message.severity]](`[smelt] ${describe(message)}`);
    }
    shown = new Set(messages.map(describe));
  };
}

export type CommandLine = [program: string, ...args: string[]];

/** The program that the options or the environment name, or else that of smelt-assets, or else `smelt` on the PATH. */
export async function findProgram(root: string, named: string | undefined): Promise<CommandLine> {
  if (named) return [/[/\\]/.test(named) ? path.resolve(root, named) : named];
  if (process.env.SMELT_PROGRAM) return [process.env.SMELT_PROGRAM];
  let finder: string;
  try {
    finder = createRequire(path.join(root, 'package.json')).resolve('smelt-assets/program');
  } catch {
    return ['smelt'];
  }
  return (await import(pathToFileURL(finder).href) as { programCommand(): CommandLine }).programCommand();
}

/** `ended` resolves when it exits with success. `onReport` gets each report that it prints. */
export function runProgram([program, ...first]: CommandLine, args: string[], onReport: (report: Report) => void): { child: ChildProcess; ended: Promise<void> } {
  // The server listens on loopback alone, and the proxy brings no token.
  const child = spawn(program, [...first, ...args, '--json'], { stdio: ['ignore', 'pipe', 'inherit'], env: { ...process.env, SMELT_TOKEN: '' } });
  let errors: string[] = [];
  createInterface(child.stdout).on('line', (line) => {
    const report = JSON.parse(line) as Report;
    errors = report.messages.filter(({ severity }) => severity === 'error').map(describe);
    onReport(report);
  });
  const ended = new Promise<void>((resolve, reject) => {
    child.on('error', (cause) => reject(new Error(`cannot start "${program}": ${cause.message}. Install the package smelt-assets, put smelt on PATH, or name it in the plugin's "program" option.`)));
    child.on('close', (status, signal) => (status === 0 ? resolve() : reject(new Error([`smelt ${args[0]} ended with ${signal ?? `status ${status}`}`, ...errors].join('\n')))));
  });
  return { child, ended };
}
