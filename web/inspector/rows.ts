import type { Assets, Entry } from '../runtime/src/index.js';
import type { Message } from './api.js';
import { count, fileName, plural, sides, sum } from './format.js';

export const KINDS = ['model', 'texture', 'atlas', 'audio', 'font', 'environment', 'other'] as const;
export type Kind = (typeof KINDS)[number];
export const KIND_NAMES: Record<Kind, string> = { model: 'Models', texture: 'Textures', atlas: 'Atlases', audio: 'Sounds', font: 'Fonts', environment: 'Skies', other: 'Other' };

/** An asset as the inspector shows it. */
export interface Row {
  path: string;
  kind: Kind;
  /** Missing if it does not ship, or has never been baked. */
  entry?: Entry;
  /** Missing for a texture inside a model. */
  sourceBytes?: number;
  bytes?: number;
  /** Changes with its files, and with those that it uses. */
  version: string;
  failed: boolean;
  messages: Message[];
  /** The path of the model that a re-import wrote it for. */
  partOf?: string;
}

export const versionOf = (assets: Assets, { hash = '', uses = [] }: Entry): string =>
  hash + uses.map((file) => assets.ownerOf(file)?.hash?.slice(0, 6) ?? '').join('');

function shippedBytes(assets: Assets, { modelCache, textureCache, atlas, generated, audio, font, environment, packedIn }: Entry): number | undefined {
  if (packedIn) return 0;
  if (audio ?? font) return (audio ?? font)?.bytes;
  if (environment) return sum(Object.values(environment.variants).map(({ bytes }) => bytes));
  if (textureCache) return sum(Object.values(textureCache.variantBytes));
  if (atlas) return sum(atlas.pages.flatMap((page) => Object.values(page.variantBytes)));
  const embedded = generated?.textures?.flatMap((path) => Object.values(assets.find(path)?.textureCache?.variantBytes ?? {})) ?? [];
  return modelCache && sum([...modelCache.lodBytes, ...embedded]);
}

export function makeRow(assets: Assets, source: { path: string; type: string; bytes?: number }, messages: Message[] = []): Row {
  const entry = assets.find(source.path);
  const model = source.path.replace(/\/(?:meshes|materials|textures)(\/[^/]+)\/[^/]+$/, '$1');
  return {
    path: source.path,
    kind: KINDS.find((kind) => kind === (entry?.type ?? source.type)) ?? 'other',
    entry,
    sourceBytes: source.bytes,
    bytes: entry && (shippedBytes(assets, entry) ?? source.bytes),
    version: entry ? versionOf(assets, entry) : '',
    failed: messages.some(({ severity, code }) => severity === 'error' && !code.startsWith('doctor.')),
    messages,
    partOf: model !== source.path && assets.find(model)?.type === 'model' ? model : undefined,
  };
}

/** The one figure that says most about it. */
export function headline({ entry, failed }: Row, ready: boolean): string {
  if (!entry) return failed ? 'failed' : ready ? 'does not ship' : 'baking…';
  const { modelCache, textureCache, atlas, audio, font, environment, packedIn, type } = entry;
  if (packedIn) return `in ${fileName(packedIn[0] ?? '')}`;
  if (audio?.duration) return `${audio.duration.toFixed(1)} s`;
  if (font?.glyphs) return plural(font.glyphs, 'glyph');
  if (environment) return `sky, ${environment.size}`;
  if (modelCache) return `${count(modelCache.triCounts[0] ?? 0)} tris`;
  if (textureCache) return sides(textureCache.width, textureCache.height);
  return atlas ? plural(Object.keys(atlas.frames).length, 'frame') : type;
}

export const problemsOf = ({ messages }: Row): Message[] => messages.filter(({ severity }) => severity !== 'note');
const weightOf = (row: Row): number => (row.failed ? 1e6 : 0) + 1e3 * problemsOf(row).length + row.messages.length;

export const ORDERS = {
  Path: () => 0,
  Size: (a: Row, b: Row) => (b.bytes ?? -1) - (a.bytes ?? -1),
  Findings: (a: Row, b: Row) => weightOf(b) - weightOf(a),
};

/** Every word must be part of the path, the start of the GUID, the type, or the code of a finding. */
export function search(rows: Row[], query: string): Row[] {
  const words = query.normalize('NFC').toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return rows;
  return rows.filter(({ path, entry, messages }) => {
    const name = path.toLowerCase();
    return words.every((word) => name.includes(word) || entry?.type === word || messages.some(({ code }) => code === word)
      || (word.length >= 8 && entry?.guid.toLowerCase().startsWith(word)));
  });
}
