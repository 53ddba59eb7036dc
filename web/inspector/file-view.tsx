import type { JSX } from 'preact';
import type { Entry } from '../runtime/src/index.js';
import { Icon } from './controls.js';
import { useLoaded } from './hooks.js';
import { assets } from './store.js';

const LONGEST_TEXT = 200_000;

function Text({ url }: { url: string }): JSX.Element {
  const { value, error } = useLoaded(async (signal) => (await fetch(url, { signal })).text(), [url]);
  return <pre class="text" tabIndex={0}>{error ?? value}</pre>;
}

/** A file that ships as it is, or as a script has made it. */
export function FileView({ entry: { path, type, files, data }, size }: { entry: Entry; size: number }): JSX.Element {
  const url = files?.length ? assets.url(path) : '';
  if (url && size <= LONGEST_TEXT && /\.(json|txt|md|xml|fnt|csv|glsl|wgsl|vert|frag|lua)$/i.test(files?.[0] ?? '')) return <Text url={url} />;
  if (data !== undefined) return <pre class="text" tabIndex={0}>{JSON.stringify(data, null, 2)}</pre>;
  return (
    <div class="stage short">
      {type === 'audio' ? <audio controls src={url} />
        : type === 'video' ? <video controls src={url} />
        : /\.(png|jpe?g|webp|avif|svg)$/i.test(path) ? <img class="checker" src={url} alt="" />
        : <p class="empty"><Icon name="other" />{files?.[0] === path ? 'This file ships as it is.' : `It ships as ${files?.join(', ') || 'an entry of the manifest alone'}.`}</p>}
    </div>
  );
}
