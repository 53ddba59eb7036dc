import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Entry, type FontFigures, bindFont } from '../runtime/src/index.js';
import { Facts } from './controls.js';
import { bytes, count, sides } from './format.js';
import { useLoaded } from './hooks.js';
import { assets } from './store.js';

const SIZES = [48, 24, 14];

export function FontView({ entry, figures }: { entry: Entry; figures: FontFigures }): JSX.Element {
  const { family, style, glyphs, characters, atlas, format } = figures;
  const [text, setText] = useState('Five quacking zephyrs jolt my wax bed');
  const name = `specimen-${entry.guid}`;
  const { error, loading } = useLoaded(async (signal) => {
    const remove = await bindFont(assets, entry.guid, name);
    if (signal.aborted) remove();
    signal.addEventListener('abort', remove);
  }, [entry.hash]);
  return (
    <>
      <input type="text" aria-label="Text of the specimen" value={text} onInput={({ currentTarget }) => setText(currentTarget.value)} />
      <div class="specimen" role="group" aria-label="Specimen" aria-busy={loading} style={{ fontFamily: `"${name}", monospace` }}>
        {error ? <p class="empty">{error}</p> : SIZES.map((fontSize) => <p style={{ fontSize }}>{text}</p>)}
        <p style={{ fontSize: 20 }}>ABCDEFGHIJKLMNOPQRSTUVWXYZ abcdefghijklmnopqrstuvwxyz 0123456789 .,:!?&amp;%</p>
      </div>
      <p class="muted">A character that the font lacks shows in a typewriter's face.</p>
      <Facts items={[
        ['Family', [family, style].filter(Boolean).join(' ') || '–'],
        ['Format', format === 'copy' ? 'As it is' : 'WOFF2'],
        ['Characters', characters === undefined ? '–' : count(characters)],
        ['Glyphs', glyphs === undefined ? '–' : count(glyphs)],
        ['Download', bytes(figures.bytes)],
      ]} />
      {atlas && (
        <section>
          <h3>Atlas: {count(atlas.characters)} characters, {count(atlas.kernings)} kerning pairs, {sides(atlas.width, atlas.height)}</h3>
          {atlas.pages.map((page, i) => <img key={page} class="glyphs" src={assets.fileUrl(page)} alt={`Page ${i}`} />)}
        </section>
      )}
    </>
  );
}
