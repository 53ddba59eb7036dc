#!/usr/bin/env node
import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { programCommand } from './program.js';

const [program, script] = programCommand();
if (script) {
  await import(pathToFileURL(script).href);
} else {
  const child = spawn(program, process.argv.slice(2), { stdio: 'inherit' });
  // A terminal sends Ctrl-C to both processes, and a second one would end smelt in the middle of a write.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  child.on('exit', (status, signal) => (signal ? process.removeAllListeners(signal).kill(process.pid, signal) : process.exit(status ?? 1)));
}
