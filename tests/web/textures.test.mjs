import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { openPage, toPicture, urlOf } from './browser.mjs';
import { checkout, judge, needsShared, program, shared, smelt, tempFolder } from './workspace.mjs';

const folder = tempFolder();
const browser = await openPage(folder);
after(() => browser.close());

function paint(width, height, colourAt) {
  const png = new PNG({ width, height });
  for (let i = 0; i < width * height; i++) png.data.set(colourAt(i % width, Math.floor(i / width)), 4 * i);
  return png;
}

function write(name, contents) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, contents instanceof PNG ? PNG.sync.write(contents) : JSON.stringify(contents));
  return file;
}

function psnr(a, b) {
  assert.equal(a.length, b.length);
  const sum = [...a].reduce((total, value, i) => total + (value - b[i]) ** 2, 0);
  return Math.min(99, 10 * Math.log10(255 * 255 * a.length / sum));
}

/** Waves of brightness and hue with hard stripes, so that many block modes appear. */
const waves = (alpha) => paint(150, 89, (x, y) => {
  const light = 90 + 50 * Math.sin(x / 5) * Math.cos(y / 7) + ((x + 2 * y) % 23 < 4 ? 60 : 0);
  return [light + x / 4, light + y / 3, light, alpha ? Math.max(0, Math.min(255, 500 - 9 * Math.hypot(x - 75, y - 44))) : 255];
});

// The least PSNR against smelt's own decoding, by what the GPU is said to have. Only ASTC and RGBA are lossless.
const TRANSCODINGS = {
  'ktx2-uastc': { astc: 48, rgba: 48, bptc: 42, etc2: 25, dxt: 27 },
  'ktx2-etc1s': { etc2: 42, rgba: 48, bptc: 34, dxt: 27 },
  'ktx2-astc': { astc: 48 },
};

for (const [format, families] of Object.entries(TRANSCODINGS)) {
  for (const [role, alpha] of [['color', true], ['data', false]]) {
    test(`every mip of ${format} with ${role} decodes in KTX2Loader`, async () => {
      const name = `${format}-${role}.ktx2`;
      const file = path.join(folder, name);
      const { mipLevels } = smelt('texture', write(`${role}.png`, waves(alpha)), '-o', file, '--format', format, '--role', role);
      assert.equal(mipLevels, 8);
      const expected = Array.from({ length: mipLevels }, (_, level) => {
        smelt('texture', file, '-o', `${file}.png`, '--mip', String(level));
        return PNG.sync.read(fs.readFileSync(`${file}.png`)).data;
      });
      for (const [family, least] of Object.entries(families)) {
        const { levels, colorSpace, compressed } = await browser.call('texture-view.mjs', 'readLevels', urlOf(name), family);
        assert.equal(colorSpace === 'srgb', role === 'color');
        assert.equal(compressed, family !== 'rgba');
        assert.equal(levels.length, mipLevels);
        const scores = levels.map((bytes, level) => psnr(bytes, expected[level]));
        assert.ok(Math.min(...scores) > least, `${family}: ${scores.map((score) => score.toFixed(1))}`);
      }
      assert.deepEqual(browser.errors, []);
    });
  }
}

// The channels that each format stores.
for (const [bc, channels] of [[7, 4], [5, 2], [4, 1], [1, 3]]) {
  test(`BC${bc} decodes in KTX2Loader to the PSNR that smelt reports`, async () => {
    const name = `bc${bc}.ktx2`;
    const { data } = waves(bc === 7);
    const source = paint(64, 32, (x, y) => data.subarray(4 * (150 * y + x), 4 * (150 * y + x + 1)));
    const report = smelt('texture', write(`bc${bc}.png`, source), '-o', path.join(folder, name), '--bc', String(bc), '--role', 'data');
    const { levels, compressed } = await browser.call('texture-view.mjs', 'readLevels', urlOf(name), 'bptc');
    const stored = (bytes) => [...bytes].filter((_, i) => i % 4 < channels);
    assert.ok(compressed && levels.length === 7);
    assert.ok(Math.abs(psnr(stored(levels[0]), stored(source.data)) - report.psnr) < 0.05, `${psnr(stored(levels[0]), stored(source.data))} against ${report.psnr}`);
    assert.deepEqual(browser.errors, []);
  });
}

const CELL = 96;
const BACKGROUND = [40, 40, 40];
const SIZES = { wide: [56, 24], tall: [24, 56], disc: [48, 48], panel: [40, 30], small: [20, 12] };

/** Lopsided, with an uneven clear margin, so that a wrong turn, trim or pivot shows. */
const sprite = (width, height, seed) => paint(width, height, (x, y) => {
  const inside = x >= 5 && y >= 2 && x < width - 1 && y < height - 3 && x + y > 14;
  return inside ? [60 + 3 * x, 220 - 3 * y, 40 + 40 * seed, seed === 2 && x > 30 ? 128 : 255] : [0, 0, 0, 0];
});

for (const [variant, format, least] of [['webp', 'webp', 36], ['uastc', 'ktx2-uastc', 36]]) {
  test(`a trimmed and rotated ${variant} atlas of several pages draws in PixiJS`, async () => {
    const names = Object.keys(SIZES);
    const sprites = names.map((name, i) => sprite(...SIZES[name], i));
    names.forEach((name, i) => write(`${variant}/art/${name}.png`, sprites[i]));
    write(`${variant}/art/panel.png.meta.json`, { type: 'ui', pivot: { x: 0, y: 1 }, border: { l: 6, r: 7, t: 8, b: 9 } });
    write(`${variant}/game ui.atlas.json`, { members: ['art/*.png'], pageSize: 64, trim: true, rotate: true, texture: { format } });
    smelt('build', path.join(folder, variant), '-o', path.join(folder, `${variant}-out`));
    const { assets } = JSON.parse(fs.readFileSync(path.join(folder, `${variant}-out/assets.manifest.json`)));
    const { atlas } = assets.find((asset) => asset.type === 'atlas');
    assert.ok(atlas.pages.length > 1 && Object.values(atlas.frames).some((frame) => frame.rotated));

    const url = urlOf(`${variant}-out/game ui.atlas.json~page0~${variant}.json`);
    const drawn = await browser.call('pixi-view.mjs', 'drawFrames', url, names, CELL, BACKGROUND.map((value) => value / 255));
    const expected = paint(CELL * names.length, CELL, (x, y) => {
      const index = Math.floor(x / CELL);
      const { width, height, data } = sprites[index];
      const [pivotX, pivotY] = names[index] === 'panel' ? [0, 1] : [0.5, 0.5];
      const [u, v] = [(x % CELL) - CELL / 2 + pivotX * width, y - CELL / 2 + pivotY * height];
      const at = 4 * (v * width + u);
      const alpha = u >= 0 && v >= 0 && u < width && v < height ? data[at + 3] / 255 : 0;
      return [...BACKGROUND.map((value, c) => Math.round(alpha ? data[at + c] * alpha + value * (1 - alpha) : value)), 255];
    });
    const score = psnr(toPicture(drawn.picture, `pixi-${variant}`).data, expected.data);
    assert.ok(score > least, `${score} dB`);
    assert.deepEqual(drawn.borders[names.indexOf('panel')], { left: 6, right: 7, top: 8, bottom: 9 });
    assert.deepEqual(browser.errors, []);
  });
}

/** The `psnr`, `bc7`, `etc` and `bpp` that docs/performance.md gives for an encoder. */
function published(encoder) {
  const row = fs.readFileSync(path.join(checkout, 'docs/performance.md'), 'utf8').split('\n').find((line) => line.startsWith(`| ${encoder} |`));
  const [psnr, bc7, etc, bpp, , , worst] = row.split('|').slice(2).map(parseFloat);
  return { psnr, bc7, etc, bpp, worst };
}

// The name in the manual, the flags, and the reference encoder's recorded row.
const ROWS = [
  ['UASTC level 2', '--uastc-level 2 --rdo 0 --zstd 0', 'uastc-l2'],
  ['UASTC level 4', '--uastc-level 4 --rdo 0 --zstd 0', 'uastc-l3'],
  ['UASTC `--rdo 1`', '--rdo 1', 'uastc-l2-rdo1-zstd18'],
  ['ETC1S 128', '--format ktx2-etc1s', 'etc1s-q128-c4'],
  ['BC7 level 2', '--format ktx2-bc --rdo 0 --zstd 0'],
];

for (const [encoder, flags, row] of ROWS) {
  test(`real textures score what the manual says: ${encoder}`, needsShared, () => {
    const corpus = path.join(shared, 'corpus/textures');
    const reference = JSON.parse(fs.readFileSync(path.join(corpus, 'reference.json'))).settings[row];
    const run = judge('ktx2-score.mjs', corpus, '--json', '--run', `'${program}' texture {in} -o {out} --no-mipmaps --role none ${flags}`);
    assert.equal(run.status, 0, run.text);
    const { images, total } = JSON.parse(run.stdout);
    const found = { ...total, worst: reference && Math.min(...images.map((image) => image.psnr - reference.images[image.name].psnr)) };
    for (const [column, value] of Object.entries(published(encoder))) {
      if (!reference && column !== 'psnr') continue;
      assert.ok(Math.abs(found[column] - value) <= (column === 'bpp' ? value * 0.005 : 0.05), `${column} is ${found[column]}, not ${value}`);
    }
  });
}
