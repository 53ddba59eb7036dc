// The calls of src/platform/folder_watcher.h.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';

// As FolderEvent::Kind numbers them.
const CLOSED = 2;
const REMOVED = 4;
const MOVED_IN = 5;
const LOST = 6;

type FolderEvent = [kind: number, path: string, isFolder: boolean];

const watched = new Map<string, { watcher: fs.FSWatcher; inode: number | undefined }>();
const waiting = new Set<() => void>();
let events: FolderEvent[] = [];

function statusOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

// Node says only that a name has come or gone, so the disk must tell which.
function eventOf(folder: string, type: string, name: string | null): FolderEvent | undefined {
  if (name === null) return [LOST, '', false];
  const file = path.posix.join(folder, name);
  const found = statusOf(file);
  if (!found && statusOf(folder)?.ino !== watched.get(folder)?.inode) return [LOST, folder, true];
  if (type === 'change') return found?.isFile() ? [CLOSED, file, false] : undefined;
  return found ? [MOVED_IN, file, found.isDirectory()] : [REMOVED, file, watched.has(file)];
}

function announce(event: FolderEvent | undefined): void {
  if (!event) return;
  events.push(event);
  for (const wake of waiting) wake();
}

export function watch(_: Uint8Array, folder: string): boolean {
  try {
    const watcher = fs.watch(folder, (type, name) => announce(eventOf(folder, type, name)));
    watched.get(folder)?.watcher.close();
    watched.set(folder, { watcher: watcher.on('error', () => announce([LOST, folder, true])), inode: statusOf(folder)?.ino });
    return true;
  } catch (error) {
    return ['ENOENT', 'ENOTDIR', 'EACCES'].includes((error as { code: string }).code);
  }
}

export function unwatch(_: Uint8Array, folder: string): void {
  for (const [name, { watcher }] of watched) {
    if (name !== folder && !name.startsWith(`${folder}/`)) continue;
    watcher.close();
    watched.delete(name);
  }
}

export async function hasEvents(_: Uint8Array, milliseconds: number): Promise<boolean> {
  // The system may hold events that the loop has not taken yet.
  await nextTurn();
  if (events.length === 0 && milliseconds > 0) {
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, milliseconds);
      waiting.add(wake);
    });
  }
  return events.length > 0;
}

export async function takeEvents(data: Uint8Array, milliseconds: number): Promise<FolderEvent[]> {
  await hasEvents(data, milliseconds);
  const taken = events;
  events = [];
  return taken;
}
