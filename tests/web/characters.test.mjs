// Characters in Chromium: parts and clips that are bound at run time, and skinning on the GPU.
/* global game */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { ballGlb } from './art.mjs';
import { launchBrowser, openPage, urlOf, watchedPage } from './browser.mjs';
import { makeProject } from './server.mjs';
import { TEST_GAME, startVite } from './vite.mjs';
import { checkout, needsShared, shared, smelt, tempFolder } from './workspace.mjs';

const rigs = path.join(shared, 'corpus/rigs');
const LIBRARY = path.join(rigs, 'humanoid/ual/AnimationLibrary_Godot_Standard.gltf');
const worker = (part) => path.join(rigs, `modular/worker_${part}.glb`);

async function play(t, files) {
  const [vite, browser] = await Promise.all([startVite(TEST_GAME, makeProject(files)), launchBrowser()]);
  t.after(async () => {
    await browser.close();
    await vite.close();
  });
  const watched = await watchedPage(browser);
  await watched.page.goto(`${vite.url}three.html`);
  await watched.page.waitForFunction(() => globalThis.game);
  return watched;
}

/** A ball, with its nodes and scenes replaced. */
function ballWith(changes, options) {
  const bytes = ballGlb(options);
  const end = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.toString('utf8', 20, end));
  json.buffers[0].uri = `data:application/octet-stream;base64,${bytes.subarray(end + 8).toString('base64')}`;
  return { ...json, ...changes, extensionsUsed: [...json.extensionsUsed, 'ASOBO_unique_id'] };
}

test('a model XML loads as its base with each submodel on its own node, and instances share their geometry', async (t) => {
  const under = (id, node) => ({ nodes: [node], extensions: { ASOBO_unique_id: { id } } });
  const { page, errors } = await play(t, {
    'plane.gltf': ballWith({ nodes: [{ name: 'Body', mesh: 0, children: [1, 2] }, { name: 'Left', translation: [-3, 0, 0] }, { name: 'Right', translation: [3, 0, 0] }] }),
    'floats.gltf': ballWith({ nodes: [{ name: 'FloatL', mesh: 0 }, { name: 'FloatR', mesh: 0, translation: [0, -1, 0] }], scenes: [under('Left', 0), under('Right', 1)] }, { clip: true }),
    'seaplane.xml': '<ModelInfo><LODS><LOD ModelFile="plane.gltf"><MergeModel>floats.gltf</MergeModel></LOD></LODS></ModelInfo>',
  });
  const seen = await page.evaluate(async () => {
    const [plane, other] = [await game.loader.loadAssembly('seaplane.xml'), await game.loader.loadAssembly('seaplane.xml')];
    plane.play('slide');
    plane.mixer.update(0.5);
    const placeOf = (name) => plane.getObjectByName(name).getWorldPosition(new game.THREE.Vector3()).toArray().map(Math.round);
    const shares = (name) => plane.getObjectByName(name).geometry === other.getObjectByName(name).geometry;
    return { left: placeOf('FloatL'), right: placeOf('FloatR'), shared: ['Body', 'FloatL'].map(shares) };
  });
  assert.deepEqual(seen, { left: [-1, 0, 0], right: [3, -1, 0], shared: [true, true] });
  assert.deepEqual(errors, []);
});

test('a character changes its clothes while it walks, on a clip that it downloads on demand', needsShared, async (t) => {
  const folder = tempFolder();
  smelt('clips', LIBRARY, '--clips', 'Walk_Loop', 'Idle_Loop', '-o', path.join(folder, 'library.glb'));
  const { page, errors, requests } = await play(t, {
    'library.glb': fs.readFileSync(path.join(folder, 'library.glb')),
    ...Object.fromEntries(['body', 'legs', 'feet'].map((part) => [`${part}.glb`, fs.readFileSync(worker(part))])),
    'body.glb.meta.json': { retarget: { from: ['library.glb'] }, clips: { ship: 'apart' } },
  });
  const seen = await page.evaluate(async () => {
    const { loader, renderer, THREE } = game;
    renderer.setAnimationLoop(null);
    const [hero, twin] = [game.put(0, await loader.loadModel('body.glb')), game.put(1, await loader.loadModel('body.glb'))];
    await loader.loadClips(hero, { names: ['Walk_Loop'] });
    const walk = hero.play('Walk_Loop');
    const geometries = () => (game.draw(), renderer.info.memory.geometries);
    // The garment's lowest vertex on the left, which is at the foot, as its skin has it now.
    const gapToFoot = ({ objects }) => {
      game.draw();
      const foot = hero.getObjectByName('FootL').getWorldPosition(new THREE.Vector3());
      const vertices = objects.flatMap((root) => root.getObjectsByProperty('isSkinnedMesh', true)).flatMap((mesh) => (
        Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) => mesh.localToWorld(mesh.getVertexPosition(i, new THREE.Vector3())))));
      return { gap: Math.min(...vertices.map((vertex) => vertex.distanceTo(foot))), z: foot.z };
    };
    const bare = geometries();
    const trousers = await loader.attach(hero, 'legs.glb');
    const dressed = geometries();
    const spare = await loader.attach(twin, 'legs.glb');
    const bothDressed = geometries();
    const steps = [gapToFoot(trousers)];
    hero.mixer.update(0.6);
    steps.push(gapToFoot(trousers));
    for (const part of [trousers, spare]) loader.release(part);
    const undressed = geometries();
    const boots = await loader.attach(hero, 'feet.glb');
    const time = walk.time;
    steps.push(gapToFoot(boots));
    hero.mixer.update(0.6);
    steps.push(gapToFoot(boots));
    const hips = hero.levels[0].object.getObjectsByProperty('name', 'Hips').length;
    return { bare, dressed, bothDressed, undressed, time, isRunning: walk.isRunning(), steps, hips, clips: hero.animations.map(({ name }) => name) };
  });
  assert.ok(seen.dressed > seen.bare);
  assert.deepEqual([seen.bothDressed, seen.undressed], [seen.dressed, seen.bare]);
  assert.deepEqual([seen.time, seen.isRunning, seen.hips, seen.clips], [0.6, true, 1, ['Walk_Loop']]);
  for (const { gap } of seen.steps) assert.ok(gap < 0.15, JSON.stringify(seen.steps));
  for (const i of [0, 2]) assert.ok(Math.abs(seen.steps[i].z - seen.steps[i + 1].z) > 0.3, JSON.stringify(seen.steps));
  assert.equal(requests.filter((url) => url.includes('/clips/')).length, 1);
  assert.deepEqual(errors, []);
});

test('an outfit is skinned on the CPU as three.js skins it on the GPU', needsShared, async (t) => {
  const folder = tempFolder();
  const [outfit, walking] = [path.join(folder, 'worker.outfit.json'), path.join(folder, 'walking.glb')];
  for (const part of ['body', 'legs', 'feet', 'head']) fs.copyFileSync(worker(part), path.join(folder, `${part}.glb`));
  fs.writeFileSync(outfit, JSON.stringify({ version: 1, body: 'body.glb', parts: ['legs.glb', 'feet.glb', 'head.glb'] }));
  smelt('retarget', outfit, '--from', LIBRARY, '--clips', 'Walk_Loop', '-o', walking);
  const lines = execFileSync(path.join(checkout, 'build/release/bin/skinned_vertices'), [walking, 'Walk_Loop', '0.4'], { encoding: 'utf8' }).trim().split('\n');
  const view = await openPage(folder);
  t.after(view.close);
  const gpu = await view.call('skinning-view.mjs', 'skinOnGpu', urlOf('walking.glb'), 'Walk_Loop', 0.4);
  assert.equal(Object.keys(gpu).length, lines.length);
  let [worst, count] = [0, 0];
  for (const [mesh, primitive, ...cpu] of lines.map((line) => line.split(' '))) {
    assert.equal(gpu[`${mesh} ${primitive}`].length, cpu.length);
    for (const [i, value] of cpu.entries()) worst = Math.max(worst, Math.abs(value - gpu[`${mesh} ${primitive}`][i]));
    count += cpu.length / 3;
  }
  t.diagnostic(`${count} vertices differ by ${(1000 * worst).toFixed(4)} mm at most`);
  assert.ok(count > 5000 && worst < 1e-4, `${worst}`);
});
