// Files that are dropped on the page join the project.
import { useEffect, useState } from 'preact/hooks';
import { upload } from './api.js';
import { plural } from './format.js';
import { notify } from './store.js';

type Dropped = [path: string, file: File];

async function filesOf(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.name.startsWith('.')) return [];
  if (entry.isFile) return [[entry.fullPath, await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))]];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Dropped[] = [];
  // A folder's entries come a hundred at a time.
  for (let batch; (batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    files.push(...(await Promise.all(batch.map(filesOf))).flat());
  }
  return files;
}

// The server takes one file at a time.
let adding = Promise.resolve();

async function add(folder: string, files: Dropped[]): Promise<void> {
  const refusals: string[] = [];
  // A source that came before its sidecar would get a new one.
  const isSidecar = ([path]: Dropped): number => Number(/\.meta(\.json)?$/.test(path));
  for (const [path, file] of files.sort((a, b) => isSidecar(b) - isSidecar(a))) await upload(folder + path, file).catch((error: Error) => refusals.push(error.message));
  const more = refusals.length > 1 ? ` (and ${refusals.length - 1} more)` : '';
  notify(`Added ${plural(files.length - refusals.length, 'file')}${folder && ` to ${folder.slice(1)}`}.${refusals[0] ? ` ${refusals[0]}${more}.` : ''}`, refusals.length > 0);
}

/** Whether files are being dragged over the page. Those that are dropped go into `folder`. */
export function useDropping(folder: string): boolean {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', listener: (event: DragEvent, data: DataTransfer) => void): void => addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      listener(event, event.dataTransfer);
    }, listening);
    on('dragover', () => setIsOver(true));
    on('dragleave', ({ relatedTarget }) => setIsOver(relatedTarget !== null));
    on('drop', (_, { items }) => {
      setIsOver(false);
      const found = Promise.all([...items].map((item): Promise<Dropped[]> | Dropped[] => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry ? filesOf(entry) : file ? [[`/${file.name}`, file]] : [];
      }));
      adding = adding.then(async () => add(folder, (await found).flat())).catch((error: Error) => notify(error.message, true));
    });
    return () => listening.abort();
  }, [folder]);
  return isOver;
}
