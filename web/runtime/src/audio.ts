import type { Assets } from './assets.js';
import { Holdings, LiveCache } from './live-cache.js';
import type { SoundFigures } from './manifest.js';
import type { Reference } from './references.js';

interface Decoded {
  buffer: AudioBuffer;
  figures?: SoundFigures;
}

export interface PlayOptions {
  /** By default it loops if its file or its settings mark a loop. */
  loop?: boolean;
  volume?: number;
  /** By default the context's own. */
  destination?: AudioNode;
}

/** One playing of a sound. */
export interface Voice {
  readonly gain: AudioParam;
  stop(): void;
}

/** A decoded sound. A loop that is playing goes on in each new version. */
export class Sound {
  readonly #context: BaseAudioContext;
  readonly #loops = new Set<Voice & { start(): void }>();
  #decoded!: Decoded;

  /** @internal Use `loadSound`. */
  constructor(context: BaseAudioContext) {
    this.#context = context;
  }

  /** Of the newest version. */
  get buffer(): AudioBuffer {
    return this.#decoded.buffer;
  }

  play({ loop = this.#decoded.figures?.loop !== undefined, volume = 1, destination }: PlayOptions = {}): Voice {
    const context = this.#context;
    const output = new GainNode(context, { gain: volume });
    output.connect(destination ?? context.destination);
    const began = context.currentTime;
    let source: AudioBufferSourceNode | undefined;
    const voice = {
      gain: output.gain,
      start: (): void => {
        const { buffer, figures } = this.#decoded;
        // A context at another rate has rounded the length down.
        const [loopStart, loopEnd] = [figures?.loop?.start ?? 0, Math.min(figures?.loop?.end ?? Infinity, buffer.duration)];
        const played = source ? context.currentTime - began : 0;
        source?.stop();
        source = new AudioBufferSourceNode(context, { buffer, loop, loopStart, loopEnd });
        source.connect(output);
        source.start(0, played < loopEnd ? played : loopStart + ((played - loopStart) % (loopEnd - loopStart)));
      },
      stop: (): void => {
        this.#loops.delete(voice);
        source?.stop();
      },
    };
    voice.start();
    if (loop) this.#loops.add(voice);
    return voice;
  }

  /** @internal */
  adopt(decoded: Decoded): void {
    this.#decoded = decoded;
    for (const voice of this.#loops) voice.start();
  }

  /** @internal */
  stopLoops(): void {
    for (const voice of this.#loops) voice.stop();
  }
}

/** Loads sounds for the Web Audio API. Each load is a hold on shared samples, until it is released. */
export class AudioAssets {
  readonly #assets: Assets;
  readonly #context: BaseAudioContext;
  readonly #buffers: LiveCache<Decoded>;
  readonly #holdings = new Holdings<Sound>();

  constructor(assets: Assets, context: BaseAudioContext) {
    this.#assets = assets;
    this.#context = context;
    this.#buffers = new LiveCache<Decoded>(assets, {
      versionOf: (guid) => assets.find(guid)?.hash,
      load: async (guid) => ({ figures: assets.resolve(guid).audio, buffer: await context.decodeAudioData(await (await assets.fetch(guid)).arrayBuffer()) }),
      free: () => {},
    });
  }

  async loadSound<Path extends string>(reference: Reference<Path, 'audio'>): Promise<Sound> {
    const sound = new Sound(this.#context);
    const release = await this.#buffers.acquire(this.#assets.resolve(reference, 'audio').guid, (decoded) => sound.adopt(decoded));
    return this.#holdings.add(sound, () => {
      sound.stopLoops();
      release();
    });
  }

  /** Gives back what a load returned, and stops its loops. */
  release(sound: Sound): void {
    this.#holdings.release(sound);
  }

  /** Releases everything. */
  dispose(): void {
    this.#holdings.close();
    this.#buffers.close();
  }
}
