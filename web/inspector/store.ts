// What the page knows of the project, kept current by the server's events.
import { useEffect, useReducer } from 'preact/hooks';
import { Assets } from '../runtime/src/assets.js';
import type { ServerEvents } from '../runtime/src/events.js';
import { type Message, type Outcome, type ProjectInfo, fetchFindings, fetchProject } from './api.js';
import { type Row, makeRow } from './rows.js';

export interface State {
  name: string;
  rows: Row[];
  /** The problems that belong to no asset, such as an error in smelt.json. */
  messages: Message[];
  /** The sources have been listed. */
  listed: boolean;
  /** The first build is over. */
  ready: boolean;
  connected: boolean;
  /** Counts the edits that this page has saved. */
  edits: number;
  progress?: ServerEvents['progress'];
  notice?: { text: string; bad: boolean };
}

const NOTICE_MS = 6000;
const FINDINGS_REDRAW_MS = 400;

const listeners = new Set<() => void>();
let state: State = { name: '', rows: [], messages: [], listed: false, ready: false, connected: true, edits: 0 };
let project: ProjectInfo = { name: '', sources: [], messages: [] };
const findings = new Map<string, { version: string; messages: Message[] }>();

function update(changes: Partial<State>): void {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

export function useStore(): State {
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0);
  useEffect(() => {
    listeners.add(redraw);
    redraw();
    return () => listeners.delete(redraw);
  }, []);
  return state;
}

export function notify(text: string, bad = false): void {
  const notice = { text, bad };
  update({ notice });
  setTimeout(() => state.notice === notice && update({ notice: undefined }), NOTICE_MS);
}

export function notifyOfEdit({ baked, reason }: Outcome, success: string): void {
  update({ edits: state.edits + 1 });
  notify(baked ? success : `Saved, but ${reason}.`, !baked);
  // A fix may change no file, and yet what the doctor has to say.
  for (const [path, { messages }] of findings) if (path === examineFirst) findings.set(path, { version: '', messages });
  void loadProject();
}

// A failed bake shows with its asset, and a lost server in the header.
export const assets = new Assets({ live: true, onError: (error) => error.code === 'asset.load' && state.connected && notify(error.message, true) });

function makeRows(): void {
  const byPath = new Map<string, Message[]>();
  for (const message of project.messages) byPath.set(message.path, [...(byPath.get(message.path) ?? []), message]);
  const rows = project.sources.map((source) => {
    const messages = [...(byPath.get(source.path) ?? []), ...(findings.get(source.path)?.messages ?? [])];
    byPath.delete(source.path);
    return makeRow(assets, source, messages);
  });
  update({ name: project.name, rows, messages: [...byPath.values()].flat().filter(({ severity }) => severity !== 'note') });
  void examineModels();
}

let examining = false;
let examineFirst = '';

/** Has the doctor see this model before the others. */
export function prefer(path: string): void {
  examineFirst = path;
}

// One at a time, since each is a load of the whole model.
async function examineModels(): Promise<void> {
  if (examining) return;
  examining = true;
  const isDue = ({ entry, path, version }: Row): boolean => entry?.type === 'model' && findings.get(path)?.version !== version;
  const nextDue = (): Row | undefined => state.rows.find((row) => row.path === examineFirst && isDue(row)) ?? state.rows.find(isDue);
  let drawn = performance.now();
  for (let row = nextDue(); row && state.connected; row = nextDue()) {
    findings.set(row.path, { version: row.version, messages: await fetchFindings(row.path).catch(() => []) });
    if (row.path !== examineFirst && nextDue() && performance.now() - drawn < FINDINGS_REDRAW_MS) continue;
    makeRows();
    drawn = performance.now();
  }
  examining = false;
}

let asked = 0;

async function loadProject(): Promise<void> {
  const turn = ++asked;
  const answer = await fetchProject().catch(() => undefined);
  if (!answer || turn !== asked) return;
  const errorsIn = ({ messages }: ProjectInfo): number => messages.filter(({ severity }) => severity === 'error').length;
  if (state.notice?.bad && errorsIn(answer) < errorsIn(project)) update({ notice: undefined });
  project = answer;
  makeRows();
  update({ listed: true });
}

assets.onChange(makeRows);
assets.listen({
  connection: ({ open }) => {
    update({ connected: open, progress: undefined });
    if (!open) return;
    void loadProject();
    assets.refresh().then(() => update({ ready: true }), () => {});
  },
  progress: (progress) => update({ progress }),
  errors: () => void loadProject(),
  built: () => {
    update({ progress: undefined });
    void loadProject();
  },
});
