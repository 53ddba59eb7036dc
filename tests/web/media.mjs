// Generated sounds, skies and Aseprite files.
import { deflateSync } from 'node:zlib';

const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
const shorts = (...values) => Buffer.from(new Uint16Array(values).buffer);
const chunk = (id, ...parts) => Buffer.concat([Buffer.from(id), words(Buffer.concat(parts).length), ...parts]);

/** 16 bits. `sampleAt(frame, channel)` is from -1 to 1, and `loop` is its first frame and the one after its last. */
export function wavOf(frames, sampleAt, { rate = 44100, channels = 1, loop } = {}) {
  const samples = Int16Array.from({ length: frames * channels }, (_, i) => Math.round(32767 * sampleAt(Math.floor(i / channels), i % channels)));
  return chunk('RIFF', Buffer.from('WAVE'), chunk('fmt ', shorts(1, channels), words(rate, 2 * rate * channels), shorts(2 * channels, 16)),
    chunk('data', Buffer.from(samples.buffer)), ...loop ? [chunk('smpl', words(0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, loop[0], loop[1] - 1, 0, 0))] : []);
}

/** A Radiance panorama. `lightAt` gets a unit vector of three.js's world, and gives linear RGB. */
export function panoramaOf(width, lightAt) {
  const pixels = Buffer.alloc(2 * width * width);
  for (let i = 0; i < pixels.length / 4; i++) {
    const [longitude, latitude] = [2 * Math.PI * (((i % width) + 0.5) / width - 0.5), Math.PI * (0.5 - (Math.floor(i / width) + 0.5) / (width / 2))];
    const light = lightAt([Math.cos(latitude) * Math.cos(longitude), Math.sin(latitude), Math.cos(latitude) * Math.sin(longitude)]);
    const exponent = Math.floor(Math.log2(Math.max(...light))) + 1;
    pixels.set([...light.map((value) => Math.min(255, Math.round(value * 2 ** (8 - exponent)))), exponent + 128], 4 * i);
  }
  return Buffer.concat([Buffer.from(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${width / 2} +X ${width}\n`), pixels]);
}

/** One layer of square frames, each `{ color, milliseconds }`. A tag is its name, first frame, last frame and direction. */
export function asepriteOf(side, frames, tags = []) {
  const sized = (...parts) => Buffer.concat([words(4 + Buffer.concat(parts).length), ...parts]);
  const text = (value) => Buffer.concat([shorts(value.length), Buffer.from(value)]);
  const first = [
    sized(shorts(0x2004, 1, 0, 0, 0, 0, 0), words(255), text('Layer')),
    sized(shorts(0x2018, tags.length), Buffer.alloc(8), ...tags.flatMap(([name, from, to, direction]) => [shorts(from, to), Buffer.from([direction]), Buffer.alloc(12), text(name)])),
  ];
  const body = frames.map(({ color, milliseconds }, i) => {
    const pixels = deflateSync(Buffer.alloc(4 * side * side, Buffer.from([...color, 255])));
    const chunks = [...i ? [] : first, sized(shorts(0x2005, 0, 0, 0), Buffer.from([255]), shorts(2, 0), Buffer.alloc(5), shorts(side, side), pixels)];
    return sized(shorts(0xf1fa, chunks.length, milliseconds, 0), words(chunks.length), ...chunks);
  });
  return sized(shorts(0xa5e0, frames.length, side, side, 32), words(1), Buffer.alloc(110), ...body);
}
