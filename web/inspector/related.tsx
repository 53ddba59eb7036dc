import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Entry } from '../runtime/src/index.js';
import { implicitSpriteGuid } from '../runtime/src/sprites.js';
import { bytes, count, fileName } from './format.js';
import { Thumbnail } from './grid.js';
import { linkTo } from './hooks.js';
import { type Row, headline, makeRow } from './rows.js';
import { assets } from './store.js';

const SHOWN_AT_FIRST = 12;

export function Related({ title, rows }: { title: string; rows: Row[] }): JSX.Element | null {
  const [showsAll, setShowsAll] = useState(false);
  if (!rows.length) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul class="related">
        {rows.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map((row) => (
          <li key={row.path}>
            <a href={linkTo(row.path)}>
              <Thumbnail row={row} />
              <span><b>{fileName(row.path).includes('.') ? fileName(row.path) : 'Embedded image'}</b><small>{headline(row, true)}{row.bytes ? ` · ${bytes(row.bytes)}` : ''}</small></span>
            </a>
          </li>
        ))}
      </ul>
      {!showsAll && rows.length > SHOWN_AT_FIRST && <button class="link more" onClick={() => setShowsAll(true)}>Show all {count(rows.length)}</button>}
    </section>
  );
}

function usedBy(entry: Entry, imageOfSprite: Map<string, Entry>): Entry[] {
  const sampled = entry.uses?.map((file) => assets.ownerOf(file)) ?? [];
  const packed = Object.keys(entry.atlas?.frames ?? {}).map((sprite) => imageOfSprite.get(sprite.toLowerCase()));
  return [...sampled, ...packed].flatMap((other) => (other && other !== entry ? other : []));
}

/** What an asset uses, and what uses it, as far as the manifest tells. */
export function relationsOf(entry: Entry): { uses: Row[]; users: Row[] } {
  const all = [...assets.entries()];
  const imageOfSprite = new Map<string, Entry>();
  for (const each of all.some(({ atlas }) => atlas) ? all : []) {
    const image = each.sprite ? assets.find(each.sprite.texture) : each.type === 'texture' ? each : undefined;
    if (image) imageOfSprite.set(each.sprite ? each.guid.toLowerCase() : implicitSpriteGuid(each.guid), image);
  }
  const rowsOf = (entries: Entry[]): Row[] => [...new Set(entries)].map((each) => makeRow(assets, each));
  return {
    uses: rowsOf([...usedBy(entry, imageOfSprite), ...all.filter(({ packedIn }) => packedIn?.includes(entry.path))]),
    users: rowsOf(all.filter((other) => usedBy(other, imageOfSprite).includes(entry) || entry.packedIn?.includes(other.path))),
  };
}
