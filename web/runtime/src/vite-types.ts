// Writes the project's asset paths and clip names as types.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import path from 'node:path';
import type { Manifest } from './manifest.js';

const DELAY_MS = 300;
const HEADER = '// The Vite plugin of smelt-runtime writes this file anew whenever the assets change.\n';

/** Where a TypeScript project finds the file without being told. A project that has no types gets none. */
export function defaultTypesFile(root: string): string | undefined {
  if (!['tsconfig.json', 'jsconfig.json'].some((name) => existsSync(path.join(root, name)))) return undefined;
  return path.join(root, existsSync(path.join(root, 'src')) ? 'src' : '', 'smelt-assets.d.ts');
}

export function writeTypes(file: string, { assets }: Manifest): void {
  const block = (name: string, members: string[]): string => `interface ${name} {\n${[...new Set(members)].sort().map((each) => `  ${each};\n`).join('')}}\n`;
  const clips = assets.flatMap(({ rig }) => [...rig?.clips ?? [], ...rig?.clipFiles?.flatMap((each) => each.clips) ?? []]);
  const text = HEADER + block('SmeltAssets', assets.map((entry) => `${JSON.stringify(entry.path)}: ${JSON.stringify(entry.type)}`))
    + block('SmeltClips', clips.map((name) => `${JSON.stringify(name)}: true`));
  const present = existsSync(file) ? readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : HEADER;
  if (!present.startsWith(HEADER)) throw new Error(`${file} is not smelt's. Give the plugin's "types" option another name.`);
  if (present !== text) writeFileSync(file, text);
}

/** Keeps the file current with a server, until the function that it returns is called. */
export function followTypes(file: string, server: URL, warn: (text: string) => void): () => void {
  const following = new AbortController();
  const { signal } = following;
  const fail = (error: Error): void => void (signal.aborted || warn(error.message));
  const update = async (): Promise<void> => writeTypes(file, await (await fetch(new URL('assets.manifest.json', server), { signal })).json() as Manifest);
  const due = setTimeout(() => update().catch(fail), DELAY_MS);
  get(new URL('api/events', server), { signal }, (events) => events.on('error', fail).on('data', (text) => /^event: (built|invalidate-assets)/m.test(text) && due.refresh())).on('error', fail);
  return () => {
    following.abort();
    clearTimeout(due);
  };
}
