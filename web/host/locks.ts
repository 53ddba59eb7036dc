// Node has no file locks, so a process stakes a claim: an empty file in a temporary folder, named for the path, the
// process and the mode. It holds the lock if it then sees no rival claim. Otherwise it withdraws, and tries again after
// a random pause. The claim of a process that has ended counts for nothing.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { threadId } from 'node:worker_threads';
import { isRunning } from './machine.js';

const LONGEST_PAUSE = 100;
const sleeper = new Int32Array(new SharedArrayBuffer(4));
let claims = 0;

/** Returns the claim, whose removal ends the lock. */
export function lock(data: Uint8Array, file: string, isExclusive: boolean, waits: boolean): string {
  const folder = path.join(os.tmpdir(), `smelt-locks-${process.getuid?.() ?? ''}`);
  const key = createHash('sha256').update(fs.realpathSync.native(file)).digest('hex').slice(0, 32);
  const own = [key, process.pid, isExclusive ? 'exclusive' : 'shared', threadId, claims++].join('-');
  const isRival = (name: string): boolean => {
    const [otherKey, owner, mode] = name.split('-');
    if (name === own) return false;
    if (Number(owner) === process.pid || isRunning(data, Number(owner))) return otherKey === key && (isExclusive || mode === 'exclusive');
    fs.rmSync(path.join(folder, name), { force: true });
    return false;
  };
  for (let pause = 0.2; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.closeSync(fs.openSync(path.join(folder, own), 'w'));
    if (!fs.readdirSync(folder).some(isRival)) return path.join(folder, own);
    fs.unlinkSync(path.join(folder, own));
    if (!waits) throw Object.assign(new Error('it is locked'), { code: 'EAGAIN' });
    Atomics.wait(sleeper, 0, 0, pause * Math.random());
  }
}
