// The programs of scripts/release, each behind a script that runs it on this machine.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { checkout } from '../web/workspace.mjs';

export const TARGETS = (process.env.SMELT_TARGETS ?? 'linux-x64 linux-arm64 windows-x64 wasm').split(' ');

export const runnerOf = (target) => path.join(checkout, 'tests/platforms/run', target);

/** Options for a test of one target. */
export const needs = (...targets) => ({ skip: !targets.every((target) => TARGETS.includes(target)) });

/** The report, with the exit `status` and its messages' `codes`. */
export function runOn(target, args, options = {}) {
  const run = spawnSync(runnerOf(target), [...args, '--json'], { encoding: 'utf8', maxBuffer: 1 << 28, ...options });
  if (!run.stdout) throw new Error(`${target} ended with ${run.status ?? run.signal}: ${run.stderr}`);
  const report = JSON.parse(run.stdout);
  return { ...report, status: run.status, codes: report.messages.map((message) => message.code) };
}
