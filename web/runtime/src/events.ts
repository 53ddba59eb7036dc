import type { Entry } from './manifest.js';

export interface BakeError {
  code: string;
  path: string;
  text: string;
  advice: string;
}

/** What `smelt serve` sends, by the event's name. */
export interface ServerEvents {
  'invalidate-assets': { items: { path: string; type: string }[]; entries: Entry[]; removed: string[] };
  progress: { done: number; total: number; path: string };
  /** `missing` tells of what an asset was baked without. */
  errors: { errors: BakeError[]; missing?: BakeError[] };
  built: { baked: string[] };
}

/** Those, and whether the stream is open. */
export type LiveEvents = ServerEvents & { connection: { open: boolean } };
export type LiveListeners = { [Name in keyof LiveEvents]?: (data: LiveEvents[Name]) => void };

const NAMES = ['invalidate-assets', 'progress', 'errors', 'built'] as const;
const RETRY_MS = 1000;

/** One stream of events for many listeners, which outlasts restarts of the server. */
export class EventStream {
  readonly listeners = new Set<LiveListeners>();
  readonly #url: URL;
  #source?: EventSource;
  #retry?: ReturnType<typeof setTimeout>;

  constructor(url: URL) {
    this.#url = url;
    globalThis.document?.addEventListener('visibilitychange', this.#connect);
    this.#connect();
  }

  close(): void {
    globalThis.document?.removeEventListener('visibilitychange', this.#connect);
    this.#disconnect();
  }

  #disconnect(): void {
    clearTimeout(this.#retry);
    this.#source?.close();
  }

  #tell<Name extends keyof LiveEvents>(name: Name, data: LiveEvents[Name]): void {
    for (const listeners of this.listeners) listeners[name]?.(data);
  }

  // A browser allows six connections to a server for all its tabs, so hidden ones give theirs up.
  readonly #connect = (): void => {
    this.#disconnect();
    if (globalThis.document?.hidden) return;
    const source = (this.#source = new EventSource(this.#url));
    source.onopen = () => this.#tell('connection', { open: true });
    source.onerror = () => {
      // By itself, it never tries again after an answer such as a proxy's 502.
      this.#disconnect();
      this.#retry = setTimeout(this.#connect, RETRY_MS);
      this.#tell('connection', { open: false });
    };
    for (const name of NAMES) source.addEventListener(name, (event) => this.#tell(name, JSON.parse(event.data)));
  };
}
