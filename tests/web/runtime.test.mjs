// The runtime package in Chromium, under `vite dev`, while its sources are saved.
/* global game */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { selectVariant } from 'smelt-runtime';
import { ballGlb, paintPng } from './art.mjs';
import { BLUE, GREEN, RED, YELLOW, play, png } from './play.mjs';
import { until, whilePaused } from './server.mjs';
import { looksLike, serverOf } from './vite.mjs';

const ID = '0a000000-0000-4000-8000-00000000000b';

test('selectVariant follows the format, the usage and the GPU', () => {
  const choices = (format) => [['3d', true], ['3d', false], ['2d', true]].map(([usage, astc]) => selectVariant({ format }, usage, { astc }));
  assert.deepEqual(choices('ktx2-astc'), ['astc', 'uastc', 'uastc']);
  for (const variant of ['uastc', 'etc1s']) assert.deepEqual(choices(`ktx2-${variant}`), [variant, variant, variant]);
  for (const variant of ['webp', 'png']) assert.deepEqual(choices(variant), [variant, variant, variant]);
  assert.equal(selectVariant({ format: 'ktx2-astc', astcBlock: '8x8' }, '3d', { astc: true }), 'uastc');

  const onDesktop = (settings, gpu) => selectVariant({ format: 'ktx2-bc', ...settings }, '3d', { bc: true, ...gpu });
  assert.deepEqual([onDesktop({ bc: '7' }), onDesktop({ bc: '7' }, { bc: false })], ['bc', 'uastc']);
  assert.deepEqual([onDesktop({ bc: '5' }, { twoChannelNormals: true }), onDesktop({ bc: '5' })], ['bc', 'uastc']);
  assert.deepEqual([onDesktop({ bc: '4', redOnly: true }), onDesktop({ bc: '4' })], ['bc', 'uastc']);
});

test('three.js: a GPU with BC gets that variant, and kept names load', async (t) => {
  const { run, shows } = await play(t, 'three', {
    'rock.png': png(RED), 'rock.png.meta.json': { texture: { format: 'ktx2-bc' } }, 'ball.glb': ballGlb({ texture: 'rock.png' }),
    'sky.png': png(BLUE), 'sky.png.meta.json': { keepNames: true, texture: { format: 'png' } },
  });
  const fetched = await run(async () => {
    game.put(0, await game.loader.loadModel('ball.glb'));
    game.putTexture(1, await game.loader.loadTexture('sky.png'));
    return performance.getEntriesByType('resource').flatMap(({ name }) => name.match(/(rock|sky)\.png[^?]*/)?.[0] ?? []);
  });
  assert.deepEqual(fetched, ['rock.png~bc.ktx2', 'sky.png']);
  await shows(RED, BLUE);
});

test('three.js: saves change the running game in place', async (t) => {
  const { project, vite, watched, run, shows } = await play(t, 'three', {
    '50% é#/rock.png': png(RED), '50% é#/rock.png.meta.json': { id: ID }, '50% é#/ball.glb': ballGlb({ texture: 'rock.png' }), 'plain.glb': ballGlb({ texture: png(BLUE) }),
  });
  const rock = '50% é#/rock.png';
  const counts = () => run(() => (game.draw(), { ...game.renderer.info.memory }));
  await run(async (id) => {
    const { loader } = game;
    game.held = await Promise.all([loader.loadTexture(id.toUpperCase()), loader.loadModel('50% é#/ball.glb'.normalize('NFD')), loader.loadModel('/plain.glb'), loader.loadModel('/plain.glb')]);
    game.held.forEach((held, cell) => (cell ? game.put(cell, held) : game.putTexture(cell, held)));
  }, ID);
  await shows(RED, RED, BLUE, BLUE);
  const level = await counts();

  await t.test('instances share their geometry, and a model shares its texture with the game', () => {
    assert.deepEqual([level.geometries, level.textures], [3, 2]);
    assert.equal(watched.requests.filter((url) => /~png\.png|\.glb/.test(url)).length, 2 + 2);
  });

  await t.test('a PNG and a GLB are overwritten', async () => {
    project.write(rock, png(GREEN, 32));
    await shows(GREEN, GREEN, BLUE, BLUE);
    project.write('plain.glb', ballGlb({ color: [1, 1, 0], rings: 6 }));
    await shows(GREEN, GREEN, YELLOW, YELLOW);
  });

  await t.test('a half-saved file is reported once, and the last good one stays', async () => {
    project.write(rock, png(BLUE).subarray(0, 50));
    await until(() => run(() => game.errors.length));
    project.write('plain.glb', ballGlb({ texture: png(BLUE) }));
    await shows(GREEN, GREEN, BLUE, BLUE);
    assert.deepEqual(await run(() => game.errors.splice(0).map(({ code, path }) => [code, path])), [['image.damaged', `/${rock}`]]);
  });

  await t.test('the format changes under the same texture object', async () => {
    for (const [format, color] of [['webp', RED], ['ktx2-etc1s', BLUE], ['png', YELLOW], ['ktx2-astc', GREEN], ['copy', BLUE], ['ktx2-uastc', RED]]) {
      project.write(`${rock}.meta.json`, { id: ID, texture: { format } });
      project.write(rock, png(color));
      await shows(color, color, BLUE, BLUE);
    }
  });

  await t.test('100 reloads leave the counts of geometries and textures level', async () => {
    for (let i = 0; i < 100; i++) {
      const color = [255 * (i % 2), 20 + 2 * i, 255 * (1 - (i % 2))];
      project.write(rock, png(color));
      project.write('plain.glb', ballGlb({ texture: png(color, 4), rings: 6 + (i % 5) }));
      await shows(color, color, color, color);
    }
    assert.deepEqual(await counts(), level);
  });

  await t.test('a renamed asset is followed, and all that took no page load and no blank frame', async () => {
    await whilePaused(serverOf(project), () => {
      for (const suffix of ['', '.meta.json']) fs.renameSync(project.at(`plain.glb${suffix}`), project.at(`renamed.glb${suffix}`));
    });
    project.write('renamed.glb', ballGlb({ color: [0, 1, 0] }));
    project.write(rock, png(RED));
    await shows(RED, RED, GREEN, GREEN);
    assert.deepEqual([watched.loads, watched.errors, await run(() => game.blankFrames)], [1, [], 0]);
    assert.deepEqual(await run(() => game.errors.map(String)), []);
    assert.ok(watched.requests.every((url) => url.startsWith(vite.url) || url.startsWith('blob:')));
  });

  await t.test('the last release frees the data', async () => {
    await run(() => {
      game.expected.clear();
      game.loader.release(game.held[2]);
    });
    await shows(RED, RED, [0, 0, 0], GREEN);
    await run(() => {
      game.renderer.setAnimationLoop(null);
      for (const held of game.held) game.loader.release(held);
    });
    assert.deepEqual(await run(() => [game.renderer.info.memory.geometries, game.renderer.info.memory.textures]), [1, 0]);
  });
});

test('three.js: models in several folders download an image that they share once', async (t) => {
  const ball = ballGlb({ texture: '../rock.png' });
  const { project, watched, run, shows } = await play(t, 'three', { 'rock.png': png(RED), 'a/ball.glb': ball, 'b/ball.glb': ball });
  await run(async () => {
    for (const [cell, name] of ['/a/ball.glb', '/b/ball.glb'].entries()) game.put(cell, await game.loader.loadModel(name));
  });
  await shows(RED, RED);
  assert.equal(watched.requests.filter((url) => url.includes('rock.png')).length, 1);
  project.write('rock.png', png(GREEN));
  await shows(GREEN, GREEN);
});

test('three.js: settings, levels, clips and errors', async (t) => {
  const halves = paintPng(16, 16, (x, y) => (y < 8 ? RED : BLUE));
  const { project, watched, run, shows } = await play(t, 'three', {
    'wall_normal.png': png([128, 128, 255], 16), 'wall_normal.png.meta.json': { texture: { format: 'ktx2-uastc', wrapS: 'mirror', wrapT: 'clamp' } },
    'icon.png': halves, 'icon.png.meta.json': { type: 'ui', texture: { filter: 'nearest' } }, 'wall.png': halves, 'wall.png.meta.json': { texture: { format: 'ktx2-uastc' } },
    'rigid.glb': ballGlb({ clip: true, color: [1, 0, 0] }), 'skinned.glb': ballGlb({ clip: true, skinned: true, color: [0, 1, 0] }),
    'smelt.json': { defaults: [{ match: '*.glb', model: { lodCount: 3, lodDistances: [0, 80, 250] } }] },
  });

  await t.test('a texture has the wrap, colour space and mips of its settings', async () => {
    const samplingOf = (name) => run(async (path) => {
      const texture = await game.loader.loadTexture(path);
      const nameOf = (value) => Object.keys(game.THREE).find((key) => /Wrapping$|Filter$/.test(key) && !/MipMap/.test(key) && game.THREE[key] === value);
      return [...[texture.wrapS, texture.wrapT, texture.minFilter].map(nameOf), texture.colorSpace, texture.mipmaps.length];
    }, name);
    assert.deepEqual(await samplingOf('/wall_normal.png'), ['MirroredRepeatWrapping', 'ClampToEdgeWrapping', 'LinearMipmapLinearFilter', '', 5]);
    assert.deepEqual(await samplingOf('/icon.png'), ['ClampToEdgeWrapping', 'ClampToEdgeWrapping', 'NearestFilter', 'srgb', 0]);
  });

  await t.test('every format lies the same way up', async () => {
    const tops = await run(async () => {
      const loads = [['/icon.png', false], ['/wall.png', false], ['/icon.png', true], ['/wall.png', true]];
      const planes = await Promise.all(loads.map(async ([path, flipY], cell) => game.putTexture(cell, await game.loader.loadTexture(path, { flipY }))));
      game.draw();
      const colors = planes.map((_, cell) => game.colorAt(cell + 0.5, 0.75));
      for (const plane of planes) plane.removeFromParent();
      return colors;
    });
    assert.ok(looksLike(tops, [BLUE, BLUE, RED, RED]), JSON.stringify(tops));
  });

  await t.test('a clip moves the farthest level too, and goes on through a reload', async () => {
    const distances = await run(async () => {
      game.models = await Promise.all(['/rigid.glb', '/skinned.glb'].map((path) => game.loader.loadModel(path)));
      return game.models.map((model, cell) => {
        game.put(cell, model).autoUpdate = false;
        model.levels.forEach(({ object }, level) => (object.visible = level === 2));
        model.play('slide').timeScale = 2;
        model.mixer.update(0.25);
        return model.isLOD && model.levels.map(({ distance }) => distance);
      });
    });
    assert.deepEqual(distances, [[0, 80, 250], [0, 80, 250]]);
    await shows([0, 0, 0], RED, GREEN, [0, 0, 0]);
    project.write('rigid.glb', ballGlb({ clip: true, color: [0, 0, 1] }));
    project.write('skinned.glb', ballGlb({ clip: true, skinned: true, color: [1, 1, 0] }));
    await shows([0, 0, 0], BLUE, YELLOW, [0, 0, 0]);
    await run(() => game.models.forEach((model) => model.mixer.update(0.24)));
    await shows([0, 0, 0], [0, 0, 0], BLUE, YELLOW);
  });

  await t.test('the DOM gets WebP, live, and one error for a 3d texture', async () => {
    assert.deepEqual(await run(() => [game.assets.imageUrl('/wall.png'), game.assets.imageUrl('/wall.png')]), [undefined, undefined]);
    const errors = await run(() => game.errors.map(({ message }) => message));
    assert.equal(errors.length, 1);
    assert.match(errors[0], /^\/wall\.png: .*"2d" or "ui"/);
    await run(() => void game.assets.bindImage((game.image = new Image()), '/icon.png'));
    await until(() => run(() => game.image.naturalWidth === 16));
    project.write('icon.png', png(GREEN, 24));
    await until(() => run(() => game.image.naturalWidth === 24));
  });

  await t.test('a wrong reference names itself', async () => {
    const failures = await run(() => Promise.all([
      game.loader.loadModel('/nothing.glb'), game.loader.loadModel('/wall.png'), game.loader.loadModel('/rigid.glb').then((model) => model.play('run')),
    ].map((load) => load.catch(({ code, message }) => `${code} ${message}`))));
    assert.deepEqual(failures, [
      'asset.missing /nothing.glb: is not in the manifest', 'asset.type /wall.png: has the type texture, not model', 'model.no-clip /rigid.glb: has no clip "run". It has: slide',
    ]);
    assert.deepEqual(watched.errors, []);
  });
});

test('PixiJS: sprites and frames are cut right, and follow saves', async (t) => {
  // Two colours side by side, within a clear margin that trimming takes off.
  const flag = (left, right, width = 56) => paintPng(60, 30, (x, y) => (x < 4 || x >= 4 + width || y < 6 ? [0, 0, 0, 0] : x < 32 ? left : right));
  const slices = { type: '2d', spriteMode: 'multiple', sprites: [0, 1].map((i) => ({ name: `part${i}`, rect: { x: 31 * i, y: 0, w: 31, h: 30 }, pivot: { x: 0, y: 1 } })) };
  const atlas = { members: ['packed/*'], trim: true, rotate: true, pageSize: 64, texture: { format: 'ktx2-uastc' } };
  const { project, vite, watched, run, shows } = await play(t, 'pixi', {
    'packed/flag.png': flag(RED, BLUE), 'packed/post.png': paintPng(30, 58, () => GREEN), 'ui.atlas.json': atlas,
    'sheet@2x.png': paintPng(62, 30, (x) => (x < 31 ? RED : YELLOW)), 'sheet@2x.png.meta.json': slices,
    'big.png': png(GREEN, 60), 'big.png.meta.json': { type: 'ui', texture: { maxSize: 16 }, border: { l: 1, r: 2, t: 3, b: 4 } },
  });
  const textures = await run(async () => {
    const { loader } = game;
    game.frames = await loader.loadAtlas('/ui.atlas.json');
    game.held = await Promise.all(['/packed/flag.png', '/sheet@2x.png#part1', '/big.png'].map((path) => loader.loadSprite(path)));
    const all = [game.frames.flag, ...game.held];
    all.forEach((texture, cell) => game.put(cell, texture));
    game.probes = [[0, 8, 10], [0, 56, 26], [1, 8, 10], [2, 4, 4], [3, 56, 56]];
    return {
      sizes: all.map(({ width, height }) => [width, height]), turned: Object.values(game.frames).some(({ rotate }) => rotate), shared: all[0].source === all[1].source,
      anchor: all[2].defaultAnchor, borders: all[3].defaultBorders,
    };
  });
  assert.deepEqual(textures, {
    sizes: [[60, 30], [60, 30], [31, 30], [60, 60]], turned: true, shared: true, anchor: { x: 0, y: 1 }, borders: { left: 1, top: 3, right: 2, bottom: 4 },
  });
  await shows(RED, BLUE, RED, YELLOW, GREEN);

  // As one change: the page of a version in between would be gone by the time that the game asks for it.
  await whilePaused(serverOf(project), () => {
    project.write('packed/flag.png', flag(YELLOW, GREEN, 54));
    project.write('ui.atlas.json', { ...atlas, rotate: false, pageSize: 128, texture: {} });
    project.write('sheet@2x.png', paintPng(62, 30, (x) => (x < 31 ? RED : BLUE)));
    project.write('big.png', png(RED, 62));
  });
  await shows(YELLOW, GREEN, YELLOW, BLUE, RED);
  assert.deepEqual([watched.loads, watched.errors, await run(() => game.blankFrames)], [1, [], 0]);
  assert.ok(watched.requests.every((url) => url.startsWith(vite.url) || url.startsWith('blob:')));

  await run(() => {
    game.app.stage.removeChildren();
    game.sources = game.held.map(({ source }) => source);
    for (const held of game.held) game.loader.release(held);
  });
  await until(() => run(() => game.sources.map(({ destroyed }) => destroyed).join() === 'false,true,true'));
});

test('PixiJS: a KTX2 sprite draws as its PNG does, faded, in every blend mode and as a mask', async (t) => {
  // Columns of clear, half clear and solid grey, each of whole blocks.
  const soft = paintPng(48, 16, (x) => [200, 200, 200, [0, 128, 255][x >> 4]]);
  const solid = paintPng(48, 16, () => [200, 200, 200]);
  const kinds = { png: { format: 'png' }, uastc: { format: 'ktx2-uastc' }, premultiplied: { format: 'ktx2-uastc', premultiplyAlpha: true } };
  const files = Object.entries({ soft, solid }).flatMap(([image, bytes]) => Object.entries(kinds)
    .flatMap(([kind, texture]) => [[`${image}-${kind}.png`, bytes], [`${image}-${kind}.png.meta.json`, { texture }]]));
  const { watched, run } = await play(t, 'pixi', Object.fromEntries(files));
  const draw = (name) => run(async (path) => {
    const { PIXI, app, loader } = game;
    const texture = await loader.loadSprite(path);
    game.probes = [[0, 8, 8], [0, 24, 8], [0, 40, 8]];
    const colors = ['normal', 'add', 'multiply', 'screen', 'mask'].flatMap((mode) => [1, 0.5].flatMap((alpha) => {
      app.stage.removeChildren();
      const ground = app.stage.addChild(new PIXI.Sprite({ texture: PIXI.Texture.WHITE, width: 64, height: 64, tint: 0x204060 }));
      const sprite = Object.assign(game.put(0, texture), { alpha });
      if (mode === 'mask') ground.mask = sprite;
      else sprite.blendMode = mode;
      return game.draw().flat();
    }));
    return { colors, compressed: texture.source.uploadMethodId === 'compressed' };
  }, `/${name}.png`);
  for (const [image, compressed] of [['soft', [false, true]], ['solid', [true, true]]]) {
    const source = await draw(`${image}-png`);
    for (const [i, kind] of ['uastc', 'premultiplied'].entries()) {
      const shipped = await draw(`${image}-${kind}`);
      assert.ok(shipped.colors.every((value, at) => Math.abs(value - source.colors[at]) <= 3), `${image}-${kind}: ${shipped.colors} for ${source.colors}`);
      assert.equal(shipped.compressed, compressed[i]);
    }
  }
  assert.deepEqual(watched.errors, []);
});
