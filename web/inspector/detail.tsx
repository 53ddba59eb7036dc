import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Entry } from '../runtime/src/index.js';
import { AtlasView } from './atlas-view.js';
import { Choice, Icon } from './controls.js';
import { FileView } from './file-view.js';
import { FontView } from './font-view.js';
import { bytes, fileName } from './format.js';
import { Messages } from './messages.js';
import { ModelView } from './model-view.js';
import { Related, relationsOf } from './related.js';
import type { Row } from './rows.js';
import { SettingsForm } from './settings-form.js';
import { SkyView } from './sky-view.js';
import { SoundView } from './sound-view.js';
import { SpriteView } from './sprite-view.js';
import { TextureView } from './texture-view.js';

const IMAGE = /\.(png|jpe?g|webp|tga|bmp|tiff?|psd|gif|ase|aseprite)$/i;

function ImageViews({ entry }: { entry: Entry }): JSX.Element {
  const [view, setView] = useState(entry.spritesheet ? 'Sprites' : 'Texture');
  if (!entry.textureCache) return <SpriteView entry={entry} />;
  return (
    <>
      <div><Choice label="View" value={view} onChange={setView} options={['Texture', 'Sprites'].map((name) => [name, name])} /></div>
      {view === 'Sprites' ? <SpriteView entry={entry} /> : <TextureView entry={entry} metrics={entry.textureCache} />}
    </>
  );
}

function View({ row, ready }: { row: Row; ready: boolean }): JSX.Element {
  const { entry } = row;
  if (entry?.modelCache) return <ModelView entry={entry} metrics={entry.modelCache} />;
  if (entry?.type === 'texture' && IMAGE.test(entry.path)) return <ImageViews entry={entry} />;
  if (entry?.textureCache) return <TextureView entry={entry} metrics={entry.textureCache} />;
  if (entry?.atlas) return <AtlasView entry={entry} atlas={entry.atlas} leftOut={row.messages.some(({ code }) => /^atlas\.(overflow|sprite-too-large)$/.test(code))} />;
  if (entry?.audio) return <SoundView entry={entry} figures={entry.audio} />;
  if (entry?.font) return <FontView entry={entry} figures={entry.font} />;
  if (entry?.environment) return <SkyView entry={entry} figures={entry.environment} />;
  if (entry) return <FileView entry={entry} size={row.sourceBytes ?? 0} />;
  const text = row.failed ? 'There is no good version to show yet.' : ready ? 'This file does not ship by itself.' : 'Baking…';
  return <div class="stage short"><p class="empty"><Icon name={row.kind} />{text}</p></div>;
}

/** The frame of whatever opens beside the grid. */
export function Panel({ title, subtitle, onClose, children }: { title: string; subtitle: string; onClose?: () => void; children: ComponentChildren }): JSX.Element {
  return (
    <article class="detail" aria-labelledby="detail-title">
      <header>
        <a class="button bare back" href="#" aria-label="Back to the assets" onClick={onClose}><Icon name="back" /></a>
        <div>
          <h2 id="detail-title" tabIndex={-1}>{title}</h2>
          <p class="muted">{subtitle}</p>
        </div>
        <a class="button bare close" href="#" aria-label="Close" title="Close (Esc)" onClick={onClose}><Icon name="close" /></a>
      </header>
      <div class="columns">{children}</div>
    </article>
  );
}

export function Detail({ row, rows, ready }: { row: Row; rows: Row[]; ready: boolean }): JSX.Element {
  const { path, entry, messages, sourceBytes } = row;
  const { uses = [], users = [] } = useMemo(() => entry && relationsOf(entry), [entry, rows]) ?? {};
  const errors = messages.filter(({ severity, code }) => severity === 'error' && !code.startsWith('doctor.'));
  const findings = messages.filter((message) => !errors.includes(message));
  const isCopied = entry && !(entry.texture ?? entry.modelCache ?? entry.atlas ?? entry.audio ?? entry.font) && !IMAGE.test(path) && !/\.(hdr|exr)$/i.test(path);
  const sizes = [sourceBytes !== undefined && `${bytes(sourceBytes)} source`, row.bytes && `${bytes(row.bytes)} shipped`];
  return (
    <Panel title={sourceBytes === undefined ? 'Embedded image' : fileName(path)} subtitle={[path.slice(1), ...sizes].filter(Boolean).join(' · ')}>
      <div class="showing">
        {errors.length > 0 && (
          <div class="failure" role="alert">
            <Messages messages={errors} own={path} />
            {entry && <p>The last good version stays live, and is shown below.</p>}
          </div>
        )}
        {findings.length > 0 && <section class="findings" aria-label="Findings" tabIndex={0}><Messages messages={findings} own={sourceBytes === undefined ? undefined : path} /></section>}
        <View row={row} ready={ready} />
        <Related title="Uses" rows={uses} />
        <Related title={sourceBytes === undefined ? 'Inside, and set by' : 'Used by'} rows={users} />
        <Related title="Editable parts" rows={rows.filter(({ partOf }) => partOf === path)} />
        {entry && <section><h3>GUID</h3><code class="guid">{entry.guid}</code></section>}
      </div>
      {sourceBytes !== undefined && row.kind !== 'other' && !isCopied && <SettingsForm row={row} />}
    </Panel>
  );
}
