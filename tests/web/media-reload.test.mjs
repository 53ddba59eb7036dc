// Saves of sounds, fonts, skies, data and sprite animations reach a running game.
/* global game */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { paintPng } from './art.mjs';
import { panoramaOf, wavOf } from './media.mjs';
import { BLUE, GREEN, RED, YELLOW, play } from './play.mjs';
import { checkout } from './workspace.mjs';

const FONT = fs.readFileSync(path.join(checkout, 'examples/lighthouse/art/fonts/sign.ttf'));
const sound = (frames) => wavOf(frames, (i) => 0.3 * Math.sin(i / 9), { rate: 48000 });

test('a sky, a sound, a font and an importer\'s data are swapped in place', async (t) => {
  const { project, watched, run, becomes, shows } = await play(t, 'three', {
    'sky.hdr': panoramaOf(64, () => [1, 0, 0]), 'hum.wav': sound(4800), 'sign.ttf': FONT, 'a.say': 'one',
    'say.lua': 'function import(asset) asset.write(".json", { asset.text() }) end', 'smelt.json': { importers: [{ match: '*.say', file: 'say.lua' }] },
  });
  await run(async () => {
    const { THREE, runtime, assets, loader, scene } = game;
    game.put(0, new THREE.Mesh(new THREE.SphereGeometry(), new THREE.MeshStandardMaterial({ metalness: 1, roughness: 0.3 })));
    await loader.loadSky('/sky.hdr', scene);
    game.hum = await new runtime.AudioAssets(assets, new AudioContext({ sampleRate: 48000 })).loadSound('/hum.wav');
    await runtime.bindFont(assets, '/sign.ttf', 'Sign');
    await runtime.bindJson(assets, '/a.say', ([text]) => (game.said = text));
    game.widthOf = (font) => Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font: `40px ${font}` }).measureText('WWW').width;
  });
  const state = () => [game.hum.buffer.length, game.said, game.widthOf('Sign, monospace') === game.widthOf('monospace'), document.fonts.size];
  await shows(RED);
  assert.deepEqual(await run(state), [4800, 'one', false, 1]);
  project.write('sky.hdr', panoramaOf(128, () => [0, 0, 1]));
  project.write('hum.wav', sound(9600));
  project.write('a.say', 'two');
  project.write('sign.ttf.meta.json', { ...project.json('sign.ttf.meta.json'), font: { ranges: ['U+41'] } });
  await shows(BLUE);
  await becomes(state, [9600, 'two', true, 1]);
  assert.deepEqual([watched.loads, watched.errors, await run(() => game.errors.map(String))], [1, [], []]);
});

test('PixiJS: an animation and a bitmap text follow saves', async (t) => {
  const strip = (...colors) => paintPng(32, 16, (x) => colors[x >> 4]);
  const { project, watched, run, becomes, shows } = await play(t, 'pixi', {
    'hero.png': strip(RED, GREEN), 'hero.png.meta.json': { slice: { cell: [16], rows: ['run'] }, pivot: { x: 0, y: 0 } },
    'sign.ttf': FONT, 'sign.ttf.meta.json': { font: { atlas: 'bitmap' } },
  });
  await run(async () => {
    const { PIXI, app, loader } = game;
    app.stage.addChild(new PIXI.AnimatedSprite(await loader.loadAnimation('/hero.png', 'run'))).gotoAndStop(1);
    game.text = app.stage.addChild(new PIXI.BitmapText({ text: 'AVA', style: await loader.loadBitmapFont('/sign.ttf'), x: 64 }));
    game.family = game.text.style.fontFamily;
    game.probes = [[0, 4, 4]];
  });
  await shows(GREEN);
  const width = await run(() => game.text.width);
  project.write('hero.png', strip(BLUE, YELLOW));
  project.write('sign.ttf.meta.json', { ...project.json('sign.ttf.meta.json'), font: { atlas: 'sdf' } });
  await shows(YELLOW);
  await becomes(() => game.text.style.fontFamily !== game.family && (game.draw(), game.text.width), width, (now) => Math.abs(now / width - 1) < 0.1);
  assert.deepEqual(watched.errors, []);
});
