// The calls of src/platform/disk.h.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const MAX_TRANSFER = 1 << 30;

const failure = (code: string): Error => Object.assign(new Error(code), { code });

// As FileStatus::Kind numbers them.
const kindOf = (entry: fs.Dirent | fs.BigIntStats): number => (entry.isFile() ? 0 : entry.isDirectory() ? 1 : entry.isSymbolicLink() ? 2 : 3);

function fieldsOf(found: fs.BigIntStats | undefined): unknown[] {
  if (!found) throw failure('ENOENT');
  return [kindOf(found), ...[found.size, found.ino, found.mtimeNs, found.ctimeNs, found.dev].map((number, i) => String(i === 1 || i === 4 ? BigInt.asUintN(64, number) : number))];
}

export const status = (_: Uint8Array, file: string, followsLinks: boolean): unknown[] =>
  fieldsOf((followsLinks ? fs.statSync : fs.lstatSync)(file, { bigint: true, throwIfNoEntry: false }));

export const statusOfOpen = (_: Uint8Array, descriptor: number): unknown[] => fieldsOf(fs.fstatSync(descriptor, { bigint: true }));

export function open(_: Uint8Array, file: string, access: number): number {
  const { O_RDONLY, O_NONBLOCK = 0, O_RDWR, O_CREAT, O_WRONLY, O_EXCL } = fs.constants;
  // A named pipe must not block.
  return fs.openSync(file, [O_RDONLY | O_NONBLOCK, O_RDWR | O_CREAT, O_WRONLY | O_CREAT | O_EXCL][access]!);
}

export const read = (into: Uint8Array, descriptor: number, offset: number): number => fs.readSync(descriptor, into, 0, Math.min(into.length, MAX_TRANSFER), offset);
export const write = (bytes: Uint8Array, descriptor: number, offset: number): number => fs.writeSync(descriptor, bytes, 0, Math.min(bytes.length, MAX_TRANSFER), offset);
export const resize = (_: Uint8Array, descriptor: number, size: number): void => fs.ftruncateSync(descriptor, size);
export const close = (_: Uint8Array, descriptor: number): void => fs.closeSync(descriptor);

export const list = (_: Uint8Array, folder: string): [string, number][] => fs.readdirSync(folder, { withFileTypes: true }).map((entry) => [entry.name, kindOf(entry)]);

export function rename(_: Uint8Array, from: string, to: string, replaces: boolean): void {
  if (replaces) return fs.renameSync(from, to);
  try {
    fs.linkSync(from, to);
  } catch {
    // On a disk without links, looking first is the best that Node offers.
    if (fs.lstatSync(to, { throwIfNoEntry: false })) throw failure('EEXIST');
    return fs.renameSync(from, to);
  }
  fs.unlinkSync(from);
}

export const remove = (_: Uint8Array, file: string): void => (fs.lstatSync(file).isDirectory() ? fs.rmdirSync : fs.unlinkSync)(file);
export const makeFolder = (_: Uint8Array, folder: string): void => fs.mkdirSync(folder);
export const resolve = (_: Uint8Array, file: string): string => fs.realpathSync.native(file);
/** The folder from which a path with that root starts. */
export const startOf = (_: Uint8Array, root: string): string => path.resolve(root);
export const checkWritable = (_: Uint8Array, file: string): void => fs.accessSync(file, fs.constants.W_OK);
export const temporaryFolder = (): string => os.tmpdir();
export const fileSystemType = (_: Uint8Array, folder: string): number => fs.statfsSync(folder).type >>> 0;
