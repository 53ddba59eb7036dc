import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Entry, SoundFigures } from '../runtime/src/index.js';
import { sourceUrl } from './api.js';
import { Facts, Icon, Toggle } from './controls.js';
import { bytes, count } from './format.js';
import { useLoaded } from './hooks.js';
import { assets } from './store.js';

const COLUMNS = 600;
const FORMATS = { opus: 'Opus', vorbis: 'Vorbis', mp3: 'MP3', copy: 'As it is' };

let speakers: AudioContext | undefined;

/** Undefined for what this browser cannot decode. */
async function decode(url: string, signal: AbortSignal): Promise<AudioBuffer | undefined> {
  const file = await (await fetch(url, { signal })).arrayBuffer();
  return new OfflineAudioContext(1, 1, 48_000).decodeAudioData(file).catch(() => undefined);
}

// A stroke for each column, from the lowest sample of any channel to the highest.
function outlineOf(buffer: AudioBuffer): string {
  const channels = Array.from({ length: buffer.numberOfChannels }, (_, channel) => buffer.getChannelData(channel));
  return Array.from({ length: COLUMNS }, (_, column) => {
    let [low, high] = [-0.004, 0.004];
    for (const samples of channels) {
      for (const sample of samples.subarray((column * buffer.length) / COLUMNS, ((column + 1) * buffer.length) / COLUMNS + 1)) [low, high] = [Math.min(low, sample), Math.max(high, sample)];
    }
    return `M${column + 0.5} ${(-high).toFixed(3)}V${(-low).toFixed(3)}`;
  }).join('');
}

interface TrackProps {
  name: string;
  url: string;
  loop?: SoundFigures['loop'];
  loops: boolean;
  playing: boolean;
  onPlaying: (playing: boolean) => void;
}

function Track({ name, url, loop, loops, playing, onPlaying }: TrackProps): JSX.Element {
  const { value: { buffer, outline } = {}, loading } = useLoaded(async (signal) => {
    const decoded = await decode(url, signal);
    return { buffer: decoded, outline: decoded && outlineOf(decoded) };
  }, [url]);
  const [time, setTime] = useState(0);
  useEffect(() => {
    if (!playing || !buffer) return undefined;
    const context = (speakers ??= new AudioContext());
    const [loopStart, loopEnd] = [loop?.start ?? 0, loop?.end ?? buffer.duration];
    const source = new AudioBufferSourceNode(context, { buffer, loop: loops, loopStart, loopEnd });
    const began = context.currentTime;
    source.onended = () => onPlaying(false);
    source.connect(context.destination);
    source.start();
    const timer = setInterval(() => {
      const played = context.currentTime - began;
      setTime(loops && played > loopEnd ? loopStart + ((played - loopStart) % (loopEnd - loopStart)) : played);
    }, 33);
    return () => {
      clearInterval(timer);
      source.onended = null;
      source.stop();
      setTime(0);
    };
  }, [playing, buffer, loops]);

  const columnAt = (seconds: number): number => (COLUMNS * seconds) / (buffer?.duration ?? 1);
  return (
    <div class="track" aria-busy={loading}>
      <button disabled={!buffer} aria-label={`${playing ? 'Stop' : 'Play'} ${name}`} onClick={() => onPlaying(!playing)}><Icon name={playing ? 'pause' : 'play'} />{name}</button>
      {buffer || loading ? (
        <svg viewBox={`0 -1 ${COLUMNS} 2`} preserveAspectRatio="none" role="img" aria-label={`Waveform of ${name}`}>
          {loop && buffer && <rect x={columnAt(loop.start)} y={-1} width={columnAt(loop.end - loop.start)} height={2} />}
          <path d={outline} />
          {playing && <path class="playhead" d={`M${columnAt(time)} -1V1`} />}
        </svg>
      ) : <p class="muted">This browser cannot decode it.</p>}
    </div>
  );
}

export function SoundView({ entry, figures }: { entry: Entry; figures: SoundFigures }): JSX.Element {
  const { format, duration, channels, sampleRate, peak, loudness, loop } = figures;
  const [playing, setPlaying] = useState('');
  const [loops, setLoops] = useState(loop !== undefined);
  const track = (name: string, url: string, marked?: typeof loop): JSX.Element =>
    <Track name={name} url={url} loop={marked} loops={loops} playing={playing === name} onPlaying={(on) => setPlaying(on ? name : '')} />;
  const shown = (value: number | undefined, unit: string, digits = 1): string => (value === undefined ? '–' : `${value.toFixed(digits)} ${unit}`);
  return (
    <>
      <div><Toggle label="Loop" on={loops} onChange={setLoops} /></div>
      {format !== 'copy' && track('Source', sourceUrl(entry.path, entry.hash ?? ''))}
      {track('Result', assets.url(entry.guid), loop)}
      <Facts items={[
        ['Format', FORMATS[format]],
        ['Length', shown(duration, 's', 2)],
        ['Channels', channels ?? '–'],
        ['Rate', sampleRate ? `${count(sampleRate)} Hz` : '–'],
        ['Peak', shown(peak, 'dBFS')],
        ['Loudness', shown(loudness, 'LUFS')],
        ['Loop', loop ? `${loop.start.toFixed(2)} to ${loop.end.toFixed(2)} s` : 'not marked'],
        ['Download', bytes(figures.bytes)],
      ]} />
    </>
  );
}
