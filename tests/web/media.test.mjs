// Sounds, fonts, skies and sprite animations as Chromium, three.js, PixiJS and Phaser take them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test, { after, before } from 'node:test';
import { paintPng } from './art.mjs';
import { openPage, psnrOnModel, toPicture, urlOf } from './browser.mjs';
import { asepriteOf, panoramaOf, wavOf } from './media.mjs';
import { makeProject } from './server.mjs';
import { checkout, smelt } from './workspace.mjs';

const FONT = fs.readFileSync(path.join(checkout, 'examples/lighthouse/art/fonts/sign.ttf'));
const SUN = [0.6, 0.64, -0.48];
const COLORS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];
const tone = (cycles, frames) => (i) => 0.5 * Math.sin(1 + (2 * Math.PI * cycles * i) / frames);
const sunnyLight = ([x, y, z]) => {
  const glare = 300 * Math.exp(900 * (x * SUN[0] + y * SUN[1] + z * SUN[2] - 1));
  return [0.3 + 0.2 * x + glare, 0.4 + 0.3 * y + glare, 0.5 + 0.2 * z + 0.2 * Math.sign(Math.sin(6 * x)) + glare];
};
const cellAt = (x, y) => (x % 16 < 2 + (y % 16) ? [...COLORS[(x >> 4) % 4].map((value) => value - (value && (y >> 4) * 90)), 255] : [0, 0, 0, 0]);

const LENGTHS = [[44100, 1], [44100, 100], [44100, 12345], [22050, 30001], [48000, 48000], [96000, 50001], [8000, 999]];
const project = makeProject({
  ...Object.fromEntries(['opus', 'vorbis', 'mp3'].flatMap((format) => LENGTHS.map(([rate, frames]) =>
    [`${format}/${rate}-${frames}.wav`, wavOf(frames, (i, c) => tone(frames * 440 / rate, frames)(i) * (1 - i / frames) / (1 + c), { rate, channels: 1 + (frames % 2) })]))),
  'hum.wav': wavOf(30001, tone(41, 30001)), 'intro.wav': wavOf(41001, (i) => tone(41, 30001)(i - 11000), { loop: [11000, 41001] }),
  'middle.wav': wavOf(50000, (i) => tone(41, 30001)(i - 7001), { loop: [7001, 37002] }),
  'sign.ttf': FONT, 'some.ttf': FONT, 'some.ttf.meta.json': { font: { textFiles: ['lines.txt'] } }, 'lines.txt': '\uFEFFAVATAR To\r\n',
  'bitmap.ttf': FONT, 'bitmap.ttf.meta.json': { font: { atlas: 'bitmap', size: 40 } }, 'sdf.ttf': FONT, 'sdf.ttf.meta.json': { font: { atlas: 'sdf' } },
  'sunny.hdr': panoramaOf(1024, sunnyLight), 'even.hdr': panoramaOf(256, () => [3, 0.75, 0.125]),
  'small.hdr': panoramaOf(128, sunnyLight), 'small.hdr.meta.json': { environment: { format: 'both' } },
  'hero.png': paintPng(64, 32, cellAt), 'hero.png.meta.json': { slice: { cell: [16, 16], rows: ['idle', 'run'] } },
  'cast.atlas.json': { members: ['*.aseprite'] }, 'bat.aseprite': asepriteOf(16, COLORS.map((color, i) => ({ color, milliseconds: 50 * (i + 1) })), [['fly', 1, 3, 2]]),
  'smelt.json': { defaults: ['vorbis', 'mp3'].map((format) => ({ match: `${format}/**`, audio: { format } })) },
});
const entryOf = (name) => project.json('dist/assets.manifest.json').assets.find((entry) => entry.path === `/${name}`);
const shippedUrl = (file) => urlOf(`dist${file}`);
let page;
before(async () => {
  assert.deepEqual(smelt('build', project.folder).messages.filter(({ severity }) => severity !== 'note'), []);
  page = await openPage(project.folder);
});
after(() => page?.close());

test('every sound decodes to the length of its source, and in step with it', async () => {
  for (const format of ['opus', 'vorbis', 'mp3']) {
    for (const [rate, frames] of LENGTHS) {
      const name = `${format}/${rate}-${frames}.wav`;
      const { files, audio } = entryOf(name);
      const own = await page.call('media-view.mjs', 'decodeSound', shippedUrl(files[0]), audio.sampleRate);
      assert.deepEqual([own.length, own.channels], [Math.max(Math.ceil((frames * audio.sampleRate) / rate), format === 'vorbis' ? 1024 : 0), 1 + (frames % 2)], name);
      assert.equal(audio.samples, own.length, name);
      if (frames < 1024) continue;
      const expected = (i) => tone(440, audio.sampleRate)(i) * (1 - i / own.length);
      const error = Math.sqrt(own.samples.reduce((sum, sample, i) => sum + (sample - expected(i)) ** 2, 0) / own.length);
      assert.ok(error < 0.02, `${name}: ${error}`);
    }
  }
});

test('a loop has no click at its seam, marked or not', async () => {
  for (const name of ['hum.wav', 'intro.wav', 'middle.wav']) {
    const { files, audio: { loop, samples: length } } = entryOf(name);
    const { samples } = await page.call('media-view.mjs', 'decodeSound', shippedUrl(files[0]), 48000);
    const { startSample = 0, endSample = length } = loop ?? {};
    assert.equal(loop === undefined, name === 'hum.wav');
    // A click is a kink. The codec's own error leaves one of about -55 dBFS, where a seam that fades in would leave -7.
    const [a, b, c, d] = [endSample - 2, endSample - 1, startSample, startSample + 1].map((i) => samples[i]);
    assert.ok(Math.max(Math.abs(a - 2 * b + c), Math.abs(b - 2 * c + d)) < 0.003, `${name}: ${[a, b, c, d]}`);
  }
});

test('text in a WOFF2, whole or cut down, has the pixels of its source', async () => {
  const draw = async (url, text) => toPicture(await page.call('media-view.mjs', 'drawText', url, text), 'text').data;
  for (const [name, text] of [['sign.ttf', 'The quick brown fox, 1234?'], ['some.ttf', 'AVATAR To']]) {
    const source = await draw(urlOf(name), text);
    assert.ok(source.some(Boolean) && source.equals(await draw(shippedUrl(entryOf(name).files[0]), text)), name);
  }
  assert.ok(entryOf('sign.ttf').font.bytes < FONT.length / 2);
  assert.equal(entryOf('some.ttf').font.characters, 6);
});

test('a font atlas sets text as the font does, with its kerning, in PixiJS and in Phaser', async () => {
  const text = 'AVATAR ToTo';
  const inkOf = ({ picture }, name) => toPicture(picture, name).data.reduce((sum, value, i) => sum + (i % 4 === 3 ? value : 0), 0);
  const expected = await page.call('sprite-view.mjs', 'measureText', urlOf('sign.ttf'), text, 40);
  const [bitmap, sdf] = ['bitmap.ttf', 'sdf.ttf'].map((name) => entryOf(name).font.atlas);
  for (const [name, written] of Object.entries({
    'pixi-bitmap': await page.call('sprite-view.mjs', 'writeInPixi', shippedUrl(bitmap.file), text, 40),
    'pixi-sdf': await page.call('sprite-view.mjs', 'writeInPixi', shippedUrl(sdf.file), text, 40),
    phaser: await page.call('sprite-view.mjs', 'writeInPhaser', shippedUrl(bitmap.pages[0]), shippedUrl(bitmap.file), text),
  })) {
    // Without kerning it would be 24 pixels wider.
    assert.ok(Math.abs(written.width - expected.width) < 6, `${name}: ${written.width} for ${expected.width}`);
    assert.ok(Math.abs(inkOf(written, name) / inkOf(expected, 'canvas-text') - 1) < 0.15, name);
  }
});

test('a sphere under the prefiltered sky matches three.js\'s own filtering', async () => {
  const { environment: { variants: { uastc }, sun } } = entryOf('sunny.hdr');
  const roughnesses = [0, 0.25, 0.5, 0.75, 1];
  const [theirs, ours] = [await page.call('media-view.mjs', 'drawSpheres', urlOf('sunny.hdr'), roughnesses), await page.call('media-view.mjs', 'drawSpheres', shippedUrl(uastc.ibl), roughnesses)];
  const scores = ours.map((picture, i) => psnrOnModel(toPicture(picture, `sky-ours-${i}`), toPicture(theirs[i], `sky-three-${i}`)));
  assert.ok(scores.every((score) => score > 35), String(scores));
  assert.ok(sun.direction.every((value, i) => Math.abs(value - SUN[i]) < 0.01), String(sun.direction));
});

test('a uniform sky keeps its energy in every level, and in its harmonics', async () => {
  const { variants, harmonics } = entryOf('even.hdr').environment;
  const means = await page.call('media-view.mjs', 'meansOfMips', shippedUrl(variants.uastc.ibl));
  assert.equal(means.length, 4);
  for (const mean of [...means, harmonics[0].map((value) => value * 0.282095)]) assert.ok([3, 0.75, 0.125].every((value, c) => Math.abs(mean[c] / value - 1) < 0.01), String(mean));
  assert.ok(harmonics.slice(1).flat().every((value) => Math.abs(value) < 0.001));
});

test('the GPU decodes BC6H to the source', async () => {
  const { variants, iblSize: size } = entryOf('small.hdr').environment;
  const { vkFormat, faceCount, blocks } = await page.call('media-view.mjs', 'firstLevelOf', shippedUrl(variants.bc6h.ibl));
  assert.deepEqual([vkFormat, faceCount], [143, 6]);
  const texels = await page.call('media-view.mjs', 'decodeBc6h', blocks, size, 6 * size);
  // The first face looks along the world's -X, where the light has no edges.
  let worst = 0;
  for (let i = 0; i < size * size; i++) {
    const towards = [-1, 1 - (2 * Math.floor(i / size) + 1) / size, 1 - (2 * (i % size) + 1) / size];
    const expected = sunnyLight(towards.map((value) => value / Math.hypot(...towards)));
    worst = Math.max(worst, ...expected.map((value, c) => Math.abs(texels[4 * i + c] / value - 1)));
  }
  assert.ok(worst < 0.12, String(worst));
});

test('a sliced sheet and an Aseprite tag play frame for frame in PixiJS and in Phaser', async () => {
  const pixelsOf = (colorAt) => Buffer.from(Array.from({ length: 256 }, (_, i) => colorAt(i % 16, i >> 4)).flat());
  const hero = entryOf('hero.png');
  const cases = [
    ['hero', hero.files[0], hero.spritesheet, 'run', [50, 150, 250, 350, 450], [0, 1, 2, 3, 0].map((cell) => pixelsOf((x, y) => cellAt(16 * cell + x, 16 + y)))],
    ['cast', ...entryOf('cast.atlas.json').files, 'fly', [90, 110, 240, 260, 440, 460, 610], [1, 2, 2, 3, 3, 2, 1].map((frame) => pixelsOf(() => [...COLORS[frame], 255]))],
  ];
  for (const [key, image, sheet, name, times, expected] of cases) {
    for (const pictures of [
      await page.call('sprite-view.mjs', 'playInPixi', shippedUrl(sheet), name, [16, 16], times),
      await page.call('sprite-view.mjs', 'playInPhaser', key, shippedUrl(image), shippedUrl(sheet), name, [16, 16], times),
    ]) pictures.forEach((picture, i) => assert.ok(toPicture(picture, `${key}-${i}`).data.equals(expected[i]), `${key} at ${times[i]} ms`));
  }
  assert.deepEqual(page.errors, []);
});
