// What a game holds of a model goes on working at every distance and through every save.
/* global game, gpuObjects */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { ballGlb, paintPng } from './art.mjs';
import { BLACK, BLUE, GREEN, RED, YELLOW, play, png } from './play.mjs';
import { until } from './server.mjs';
import { TEST_GAME, engineAliases } from './vite.mjs';

const LEVELS = { defaults: [{ match: '*.glb', model: { lodCount: 3, lodDistances: [0, 20, 60] } }] };

/** A skinned ball, with a red one named Hat a cell to its right. */
const mage = (color, { hatAt = 2, ...more } = {}) => ballGlb({
  color, rings: 16, skinned: true, clip: true, ...more,
  edit(gltf) {
    const { POSITION, NORMAL } = gltf.meshes[0].primitives[0].attributes;
    gltf.materials.push({ ...gltf.materials[0], name: 'Felt', pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] } });
    gltf.meshes.push({ primitives: [{ ...gltf.meshes[0].primitives[0], attributes: { POSITION, NORMAL }, material: 1 }] });
    gltf.nodes[0].children.push(gltf.nodes.push({ name: 'Hat', mesh: 1, translation: [hatAt, 0, 0] }) - 1);
  },
});

for (const version of ['newest', 'oldest']) {
  test(`the ${version} three.js: a model is one object at every distance, and through saves`, async (t) => {
    const { project, watched, run, becomes, shows } = await play(t, 'three', { 'mage.glb': mage([0, 1, 0]), 'smelt.json': LEVELS }, engineAliases(version));
    const fetched = () => watched.requests.filter((url) => url.includes('mage.glb')).length;
    const triangles = () => run(() => (game.draw(), game.renderer.info.render.triangles));
    await run(async () => {
      const { THREE } = game;
      const model = game.put(0, await game.loader.loadModel('/mage.glb'));
      const sword = new THREE.Mesh(new THREE.PlaneGeometry(1, 1), new THREE.MeshBasicMaterial({ color: 0x0000ff }));
      Object.assign(game, { model, sword, hat: model.getObjectByName('Hat'), hand: model.getObjectByName('Tip'), skin: model.getObjectByProperty('isSkinnedMesh', true) });
      game.expected.clear();
    });
    await shows(GREEN, RED, BLACK);
    assert.equal(fetched(), 1, 'only the first level is fetched');

    await run(() => {
      game.hat.visible = false;
      game.hand.add(game.sword);
      game.sword.position.set(4, -1, 0);
      game.skin.castShadow = true;
      game.skin.material.color.set(0xffff00);
    });
    await shows(YELLOW, BLACK, BLUE);
    const near = await triangles();
    await run(() => Object.assign(game.camera, { far: 200 }).translateZ(100).updateProjectionMatrix());
    await until(async () => (await triangles()) < near / 2);
    await shows(YELLOW, BLACK, BLUE);
    assert.equal(fetched(), 2);
    assert.deepEqual(await run(() => [game.model.getCurrentLevel(), game.model.getObjectsByProperty('isSkinnedMesh', true).map(({ castShadow }) => castShadow),
      game.model.levels[2].object.getObjectByName('Hat') === game.hat]), [2, [true], true]);

    await run(() => {
      game.action = game.model.play('slide');
      game.model.mixer.update(0.5);
      game.model.addEventListener('reload', () => (game.reloaded = true));
    });
    await shows(BLACK, YELLOW, BLACK, BLUE);
    project.write('mage.glb', mage([0, 1, 1], { rings: 18, hatAt: 6 }));
    await becomes(() => [game.reloaded, ...game.errors.map(String)], [true]);
    await shows(BLACK, YELLOW, BLACK, BLUE);
    await run(() => {
      game.action.stop();
      game.hat.visible = true;
      game.skin.material.color.set(0x00ff00);
    });
    await shows(GREEN, BLACK, BLUE, RED);
    assert.ok(await run(() => game.model.play('slide') === game.action && game.skin.castShadow));

    await run(() => {
      game.action.stop();
      game.hat.visible = false;
      game.sword.position.x = 0;
      game.sword.position.y = 9;
      game.twin = game.put(1, game.model.clone());
      game.twin.play('slide');
      game.twin.mixer.update(0.5);
    });
    await shows(GREEN, BLACK, GREEN, BLACK);
    project.write('mage.glb', mage([0, 1, 1], { texture: png(BLACK) }));
    await becomes(() => [game.model, game.twin].map((model) => model.getObjectByProperty('isSkinnedMesh', true).geometry.uuid).every((id, _, [first]) => id === first)
      && game.twin.getObjectByName('Hat').position.x === game.hat.position.x && game.hat.position.x < 3, true);
    assert.deepEqual([watched.errors, await run(() => game.errors.map(String))], [[], []]);
  });
}

test('three.js: a level that an artist made of other meshes shows them, on the same bones', async (t) => {
  const authored = ballGlb({
    color: [0, 1, 0], skinned: true, clip: true,
    edit(gltf) {
      gltf.materials.push({ ...gltf.materials[0], name: 'Far', pbrMetallicRoughness: { baseColorFactor: [0, 0, 1, 1] } });
      const [primitive] = gltf.meshes[0].primitives;
      const indices = gltf.accessors.push({ ...gltf.accessors[primitive.indices], count: 3 * 200 }) - 1;
      gltf.meshes.push({ primitives: [{ ...primitive, indices, material: 1 }] });
      gltf.nodes[2].name = 'Ball_LOD0';
      gltf.scenes[0].nodes.push(gltf.nodes.push({ name: 'Ball_LOD1', mesh: 1, skin: 0 }) - 1);
    },
  });
  const { run, shows } = await play(t, 'three', { 'ball.glb': authored, 'ball.glb.meta.json': { model: { lodCount: 2 } } });
  await run(async () => void (game.model = Object.assign(game.put(0, await game.loader.loadModel('/ball.glb')), { autoUpdate: false })));
  await shows(GREEN);
  await run(() => {
    game.model.levels.forEach(({ object }, level) => (object.visible = level === 1));
    game.model.play('slide');
    game.model.mixer.update(0.5);
  });
  await shows(BLACK, BLUE);
  await run(() => game.model.levels.forEach(({ object }, level) => (object.visible = level === 0)));
  await shows(BLACK, GREEN);
});

test('the console says what is missing, what failed and what was meant', async (t) => {
  const { project, run, becomes } = await play(t, 'three', {
    'props/rock.png': png(RED), 'props/ball.glb': ballGlb({ texture: 'rock.png' }), 'unused.glb': ballGlb({ texture: 'gone.png' }), 'bad.glb': 'garbage',
  });
  const failures = await run(() => Promise.all(['/bad.glb', '/props/bal.glb', 'ball.glb', '/props/Ball.fbx', '/tree.glb'].map((name) => game.loader.loadModel(name).catch(({ message }) => message))));
  assert.match(failures[0], /^\/bad\.glb: is not in the manifest, because its bake failed: /);
  assert.deepEqual(failures.slice(1).map((text) => /Did you mean "(.*)"\?/.exec(text)?.[1]), ['/props/ball.glb', '/props/ball.glb', '/props/ball.glb', undefined]);
  await run(async () => void game.put(0, await game.loader.loadModel('/props/ball.glb')));
  fs.rmSync(project.at('props/rock.png'));
  await becomes(() => game.errors.filter(({ code }) => code.endsWith('missing')).map(({ code, message }) => [code, /^\/props\/ball\.glb: .*rock\.png/.test(message)]), [['texture.missing', true]]);
});

for (const version of ['newest', 'oldest']) {
  test(`the ${version} PixiJS: a fill and a pivot follow saves, and reloads leave the GPU level`, async (t) => {
    const halves = paintPng(32, 32, (x) => (x < 16 ? RED : BLUE));
    const { project, watched, run, becomes, shows } = await play(t, 'pixi', {
      'tile.png': png(RED), 'flag.png': halves, 'flag.png.meta.json': { type: '2d', pivot: { x: 0, y: 0 } },
      'packed/a.png': png(RED, 16), 'ui.atlas.json': { members: ['packed/*'] },
    }, engineAliases(version));
    await run(async () => {
      const { PIXI, app, loader } = game;
      app.stage.addChild(new PIXI.Graphics().rect(0, 0, 64, 64).fill({ texture: await loader.loadSprite('/tile.png') }));
      app.stage.addChild(new PIXI.Sprite(await loader.loadSprite('/flag.png'))).x = 96;
      game.put(2, (await loader.loadAtlas('/ui.atlas.json')).a);
      game.probes = [[0, 30, 30], [1, 36, 4], [2, 8, 8]];
    });
    await shows(RED, RED, RED);
    project.write('tile.png', png(GREEN, 12));
    await shows(GREEN, RED, RED);
    project.write('flag.png.meta.json', { ...project.json('flag.png.meta.json'), pivot: { x: 0.5, y: 0 } });
    await shows(GREEN, BLUE, RED);
    const level = await run(() => gpuObjects());
    for (let i = 0; i < (version === 'newest' ? 100 : 5); i++) {
      const color = [255 * (i % 2), 20 + 2 * i, 255 * (1 - (i % 2))];
      project.write('tile.png', png(color, 8 + (i % 3)));
      project.write('packed/a.png', png(color, 16 + (i % 3)));
      await shows(color, BLUE, color);
    }
    await becomes(() => gpuObjects(), level, (now, before) => now.textures <= before.textures && now.buffers <= before.buffers);
    assert.deepEqual(watched.errors, []);
  });
}

test('clips from another file follow saves, in a clone too', async (t) => {
  const withClip = (name) => ballGlb({ clip: true, edit: (gltf) => gltf.animations.push({ ...gltf.animations[0], name }) });
  const { project, run, becomes } = await play(t, 'three', { 'ball.glb': ballGlb(), 'moves.glb': withClip('walk') });
  await run(async () => {
    game.model = game.put(0, await game.loader.loadModel('/ball.glb'));
    await game.loader.loadClips(game.model, { from: '/moves.glb' });
    game.twin = game.put(1, game.model.clone());
    game.action = game.model.play('slide');
  });
  const clips = () => (game.draw(), [game.model, game.twin].map(({ animations }) => animations.map(({ name }) => name).join()));
  await becomes(clips, ['slide,walk', 'slide,walk']);
  project.write('moves.glb', withClip('run'));
  await becomes(clips, ['slide,run', 'slide,run']);
  assert.equal(await run(() => game.action.isRunning()), true);
});

test('Babylon.js: levels, clips and saves, with local decoders', async (t) => {
  const { project, vite, watched, run, becomes, shows } = await play(t, 'babylon', {
    'mage.glb': mage([1, 1, 1], { texture: 'robe.png' }), 'robe.png': png(GREEN, 16), 'wall.png': png(BLUE, 16),
    'smelt.json': { defaults: [...LEVELS.defaults, { match: 'robe.png', texture: { format: 'ktx2-uastc' } }, { match: 'wall.png', texture: { format: 'ktx2-etc1s' } }] },
  }, { optimizeDeps: { entries: path.join(TEST_GAME, 'babylon.html'), include: ['smelt-runtime/babylon', 'smelt-runtime'] } });
  const triangles = () => run(() => (game.draw(), game.scene.getActiveIndices() / 3));
  await run(async () => {
    game.model = await game.loader.loadModel('/mage.glb');
    game.wall = game.putTexture(3, await game.loader.loadTexture('/wall.png'));
  });
  await shows(GREEN, RED, BLACK, BLUE);
  assert.equal(watched.requests.filter((url) => url.includes('mage.glb')).length, 1);
  await run(() => {
    Object.assign(game, { hat: game.model.findNode('Hat'), hand: game.model.findNode('Tip') });
    game.hat.setEnabled(false);
    game.wall.parent = game.hand;
    game.wall.position.set(4, -1, 0);
  });
  await shows(GREEN, BLACK, BLUE, BLACK);
  const near = await triangles();
  await run(() => Object.assign(game.camera, { minZ: 100 }).position.set(0, 0, 110).z);
  await until(async () => (await triangles()) < near / 2);
  await shows(GREEN, BLACK, BLUE, BLACK);

  await run(() => {
    game.slide = game.model.play('slide');
    game.draw();
    game.slide.pause().goToFrame(game.slide.to / 2);
  });
  await shows(BLACK, GREEN, BLACK, BLUE);
  project.write('robe.png', png(YELLOW, 16));
  await shows(BLACK, YELLOW, BLACK, BLUE);
  await run(() => void game.slide.goToFrame(0));
  await shows(YELLOW, BLACK, BLUE, BLACK);

  await run(() => Object.assign(game.camera, { minZ: 1 }).position.set(0, 0, 5).z);
  await run(() => {
    game.hat.setEnabled(true);
    game.hat.material.albedoColor.set(0, 1, 0);
  });
  await shows(YELLOW, GREEN, BLUE, BLACK);
  project.write('mage.glb', mage([1, 1, 1], { texture: 'robe.png', hatAt: 6 }));
  await shows(YELLOW, BLACK, BLUE, GREEN);
  assert.deepEqual(await run(() => [game.model.findNode('Hat') === game.hat, game.wall.parent === game.hand]), [true, true]);
  await run(() => game.hat.setEnabled(false));
  await shows(YELLOW, BLACK, BLUE, BLACK);

  const counts = () => ({ ...gpuObjects(), meshes: game.scene.meshes.length, skeletons: game.scene.skeletons.length, groups: game.scene.animationGroups.length });
  let level;
  for (let i = 0; i <= 100; i++) {
    const color = [255 * (i % 2), 20 + 2 * i, 255 * (1 - (i % 2))];
    project.write('wall.png', png(color, 16));
    project.write(...(i % 2 ? ['robe.png', png(color, 16)] : ['mage.glb', mage([1, 1, 1], { texture: 'robe.png', rings: 8 + (i % 5) })]));
    await becomes(() => game.draw().slice(0, 3), color, (now) => (i % 2 ? [0, 2] : [2]).every((cell) => now[cell].every((value, c) => Math.abs(value - color[c]) <= 12)));
    if (i === 1) level = await run(counts);
  }
  await becomes(counts, level, (now, before) => Object.keys(now).every((key) => now[key] <= before[key]));
  assert.deepEqual([watched.errors, watched.requests.filter((url) => !url.startsWith(vite.url) && !url.startsWith('blob:'))], [[], []]);
});
