// The server's routes. Their URLs are relative, so the page also works behind a proxy's sub-path.

export interface Message {
  severity: 'note' | 'warning' | 'error';
  code: string;
  path: string;
  file: string;
  text: string;
  advice: string;
}

export interface ProjectInfo {
  name: string;
  sources: { path: string; type: string; bytes: number }[];
  messages: Message[];
}

export interface Schema {
  type?: 'boolean' | 'integer' | 'number' | 'string' | 'array';
  enum?: string[];
  anyOf?: Schema[];
  items?: Schema;
  minimum?: number;
  maximum?: number;
  description?: string;
  default?: unknown;
}

export interface Field {
  name: string;
  schema: Schema;
  own?: unknown;
  profile?: unknown;
}

export interface Section {
  title: string;
  block: string;
  fields: Field[];
}

/** Of an edit that was saved. Unless it was baked, `reason` says why. */
export interface Outcome {
  baked: boolean;
  reason: string;
}

export interface HeldBack {
  total: number;
  files: { path: string; reason: 'no asset' | 'ignored' | 'credential' }[];
}

/** What a sidecar says of sprites. */
export interface SpriteSettings {
  pivot?: { x: number; y: number };
  border?: Partial<Record<'l' | 'r' | 't' | 'b', number>>;
  sprites?: { name?: string }[];
}

export interface Reimported {
  converted: number;
  errors: string[];
}

/** RGBA, with the colour under transparent pixels intact. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8ClampedArray;
}

const urlOf = (route: string, query: Record<string, string>): string => `${route}?${new URLSearchParams(query)}`;

async function ask(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((error: Error) => {
    throw error.name === 'AbortError' ? error : new Error('smelt serve does not answer.');
  });
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => ({}))) as { error?: string; errors?: string[] };
  throw new Error(refusal.error ?? refusal.errors?.[0] ?? `The server answered ${response.status}.`);
}

const get = async <Answer>(url: string, signal?: AbortSignal): Promise<Answer> => (await ask(url, { signal })).json();
const post = async <Answer>(url: string, body: object): Promise<Answer> =>
  (await ask(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) })).json();

export const fetchProject = (): Promise<ProjectInfo> => get('.smelt/project');
export const fetchFindings = (path: string): Promise<Message[]> => get(urlOf('.smelt/findings', { path }));
export const fetchSettings = (path: string, rule: string, signal: AbortSignal): Promise<Section[]> => get(urlOf('.smelt/settings', { path, rule }), signal);
export const fetchSidecar = (path: string, signal: AbortSignal): Promise<SpriteSettings> => get(urlOf('api/read-meta', { path }), signal);
export const fetchWeights = (signal: AbortSignal): Promise<{ path: string; bytes: number; geometryBytes: number }[]> => get('.smelt/weights', signal);
export const fetchHeldBack = (signal: AbortSignal): Promise<HeldBack> => get('.smelt/held-back', signal);
export const fetchSourceModel = async (path: string, signal: AbortSignal): Promise<ArrayBuffer> => (await ask(urlOf('.smelt/source-model', { path }), { signal })).arrayBuffer();
export const applySettings = (path: string, patch: object): Promise<Outcome> => post('.smelt/settings', { path, patch });
export const applyRule = (match: string, members: string[], patch: object): Promise<Outcome> => post('.smelt/rule', { path: match, members, patch });
export const include = (path: string): Promise<Outcome> => post('.smelt/include', { path });
export const sourceUrl = (path: string, version: string): string => urlOf('.smelt/source', { path, v: version });
export const reimport = (path: string, recursive = false): Promise<Reimported> => post('api/reimport', { path, recursive });
export const thumbnailUrl = (path: string, version: string): string => urlOf('.smelt/thumbnail', { path, v: version });

async function pixelsAt(query: Record<string, string>, signal: AbortSignal): Promise<Pixels | undefined> {
  const response = await ask(urlOf('.smelt/pixels', query), { signal });
  if (response.status === 204) return undefined;
  const bytes = await response.arrayBuffer();
  const [width = 0, height = 0] = new Int32Array(bytes, 0, 2);
  return { width, height, data: new Uint8ClampedArray(bytes, 8) };
}

/** Of a shipped file, or without one, of what its encoder was given. Undefined if that cannot be shown. */
export const fetchPixels = (path: string, file: string | undefined, mip: number, signal: AbortSignal): Promise<Pixels | undefined> =>
  pixelsAt({ path, file: file ?? '', mip: String(mip) }, signal);
/** Of the source, with no setting applied. */
export const fetchDrawnPixels = (path: string, signal: AbortSignal): Promise<Pixels | undefined> => pixelsAt({ path, drawn: '1' }, signal);

/** In pieces, since a request's body is limited. It never replaces a file. */
export async function upload(path: string, file: Blob): Promise<void> {
  const PIECE = 2 ** 21;
  for (let offset = 0; offset === 0 || offset < file.size; offset += PIECE) {
    const query = { path, offset: String(offset), ...(offset + PIECE >= file.size && { last: '1' }) };
    await ask(urlOf('.smelt/upload', query), { method: 'POST', headers: { 'content-type': 'application/octet-stream' }, body: file.slice(offset, offset + PIECE) });
  }
}
