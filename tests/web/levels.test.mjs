// Unity scenes and large models as levels of a build, and what entries reach.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { openPage, psnrOnModel, toPicture, urlOf } from './browser.mjs';
import { readGlb, solidPng } from './glb.mjs';
import { HEADER, builtInMesh, guidOf, instance, material, object, project, reference } from './unity-files.mjs';
import { validatorErrors } from './validator.mjs';
import { filesBelow, smelt, tempFolder, trySmelt } from './workspace.mjs';

const [CUBE, SPHERE, PLANE] = [10202, 10207, 10209].map(builtInMesh);
const RED = [reference('red.mat')];
const component = (classId, id, owner, fields) => `--- !u!${classId} &${id}\nComponent:\n  m_GameObject: {fileID: ${owner}}\n${fields.map((field) => `  ${field}\n`).join('')}`;
const script = (id, owner, ...fields) => component(114, id, owner, [`m_Script: ${reference('Door.cs', 11500000)}`, ...fields]);
const lodGroup = (id, owner, levels) => component(205, id, owner, ['m_Size: 1', 'm_LODs:',
  ...levels.map(([height, renderer]) => `- {screenRelativeHeight: ${height}, renderers: [{renderer: {fileID: ${renderer}}}]}`)]);

function hills(cells, size) {
  const lines = ['o Hills'];
  for (let i = 0; i < (cells + 1) ** 2; i++) {
    const [x, z] = [i % (cells + 1), Math.floor(i / (cells + 1))].map((step) => step / cells);
    lines.push(`v ${x * size} ${size / 40 * Math.sin(9 * x) * Math.cos(7 * z)} ${z * size}`);
    if (x < 1 && z < 1) lines.push(`f ${i + 1} ${i + cells + 2} ${i + cells + 3} ${i + 2}`);
  }
  return [...lines.filter((line) => line[0] !== 'f'), ...lines.filter((line) => line[0] === 'f')].join('\n');
}

function town(config) {
  const { root, add } = project();
  add('red.mat', material({ colors: { _Color: [1, 0, 0, 1] } }));
  add('Door.cs', 'class Door {}');
  add('mound.obj', hills(40, 4));
  add('creak.ogg', 'OggS');
  add('unused.ogg', 'OggS unused');
  add('crate.prefab', HEADER + object(10, 'Crate', { mesh: CUBE, materials: RED }) + component(65, 15, 10, ['m_Size: {x: 1, y: 1, z: 1}']));
  add('bullet.prefab', HEADER + object(10, 'Bullet', { mesh: SPHERE }));
  add('unused.prefab', HEADER + object(10, 'Unused', { mesh: SPHERE }));
  const crates = Array.from({ length: 30 }, (_, i) => instance(1000 + i, 'crate.prefab', [[11, 'm_LocalPosition.x', 1.5 * i - 20], [11, 'm_LocalPosition.y', 0.5],
    [11, 'm_LocalPosition.z', 10], [11, 'm_LocalScale.x', i % 2 ? -1 : 1], ...(i ? [] : [[15, 'm_Size.y', 3], [10, 'm_TagString', 'Loot'], [10, 'm_Layer', 8]])]));
  const mounds = [0, 1].map((i) => instance(2000 + i, 'mound.obj', [[1, 'm_LocalPosition.x', 10 + 5 * i], [1, 'm_LocalPosition.y', 1], [1, 'm_LocalPosition.z', -15]]));
  add('town.unity', [HEADER, ...crates, ...mounds,
    object(10, 'Ground', { mesh: PLANE, scale: [5, 1, 5] }), component(64, 15, 10, [`m_Mesh: ${PLANE}`]),
    object(20, 'Door', { mesh: CUBE, position: [5, 1, 0], materials: RED }), script(25, 20, `bullet: ${reference('bullet.prefab', 10)}`, `sound: ${reference('creak.ogg', 8300000)}`, 'lamp: {fileID: 91}'),
    object(30, 'Knob', { mesh: CUBE, parent: 21, position: [0, 1, 0], scale: [0.3, 0.3, 0.3] }),
    object(40, 'Log', { position: [-5, 2, 0], scale: [3, 1, 2] }), component(136, 45, 40, ['m_Radius: 0.5', 'm_Height: 2', 'm_Direction: 0', 'm_Center: {x: 0, y: 1, z: 0}']), component(54, 46, 40, ['m_Mass: 7']),
    object(50, 'Zone', { position: [0, 2, -5] }), component(135, 55, 50, ['m_Radius: 1', 'm_IsTrigger: 1']),
    object(60, 'Eye', { position: [0, 9, 0] }), component(20, 65, 60, ['field of view: 45']), component(59, 66, 60, []),
    object(70, 'Spawn', { position: [1, 0, 1] }),
    object(90, 'Lamp', { mesh: CUBE, position: [9, 1, 0] }),
    object(100, 'Sign', { mesh: CUBE, position: [12, 1, 0] }),
    object(110, 'Skewed', { scale: [3, 1, 1], position: [-12, 1, -5] }), object(120, 'Leaning', { mesh: CUBE, parent: 111, rotation: [0, 0.383, 0, 0.924], materials: RED }),
  ].join(''));
  add('grove.unity', [HEADER, instance(2000, 'mound.obj', [[1, 'm_LocalPosition.z', -200]]), object(10, 'Tree'), lodGroup(15, 10, [[0.1, 23], [0.01, 33]]),
    object(20, 'Near', { mesh: SPHERE, parent: 11 }), object(30, 'Far', { mesh: CUBE, parent: 11 })].join(''));
  fs.mkdirSync(path.join(root, 'ProjectSettings'));
  fs.writeFileSync(path.join(root, 'ProjectSettings/TagManager.asset'), `${HEADER}--- !u!78 &1\nTagManager:\n  layers: [a, b, c, d, e, f, g, h, Props]\n`);
  fs.writeFileSync(path.join(root, 'smelt.json'), JSON.stringify(config));
  return { root, add };
}

const manifestOf = (root) => JSON.parse(fs.readFileSync(path.join(root, 'dist/assets.manifest.json'))).assets;
const pathsOf = (root) => manifestOf(root).map((entry) => entry.path).filter((each) => !each.endsWith('.bin')).sort();
const MARKED = { defaults: [{ match: '*.unity', model: { level: true } }, { match: 'town.unity', model: { keep: ['Si*'] } }] };

test('a marked scene ships batched, with its colliders, cameras, tags and layers, and says what it left out', async (t) => {
  const { root } = town(MARKED);
  const report = smelt('build', root);
  assert.match(report.messages.find(({ code, file }) => code === 'unity.left-out' && file.endsWith('town.unity')).text, /joints, the fields of scripts/);
  assert.ok(!pathsOf(root).some((each) => each.endsWith('.prefab')));
  const [entry, grove] = ['town', 'grove'].map((name) => manifestOf(root).find((each) => each.path === `/Assets/${name}.unity`));
  const file = path.join(root, 'dist', entry.modelCache.lodPaths[0]);
  for (const each of entry.files) assert.deepEqual(await validatorErrors(path.join(root, 'dist', each)), []);
  const gltf = readGlb(file);
  assert.deepEqual(gltf.nodes.filter((node) => node.extras?.tag).map((node) => node.extras), [{ layer: 8, layerName: 'Props', tag: 'Loot' }]);
  assert.deepEqual(gltf.node('Door').extras, { scripts: ['Door'] });
  assert.deepEqual(['Door', 'Lamp', 'Sign', 'Spawn'].map((name) => 'mesh' in gltf.node(name)), [true, true, true, false]);
  assert.ok(Math.abs(gltf.cameras[0].perspective.yfov - Math.PI / 4) < 1e-6);
  assert.equal(entry.uses.length, 1);
  assert.deepEqual(grove.uses, entry.uses, 'the mound ships once for both levels');

  smelt('scene', path.join(root, 'Assets/town.unity'), '-o', path.join(root, 'plain.glb'));
  const view = await openPage(root);
  t.after(() => view.close());
  const call = (...args) => view.call('level-view.mjs', ...args);
  const camera = [[20, 30, 40], [0, 0, 0]];
  await call('open', urlOf('plain.glb'));
  const before = await call('draw', ...camera);
  await call('open', urlOf(`dist${entry.modelCache.lodPaths[0]}`));
  const stock = await call('draw', ...camera);
  assert.ok(psnrOnModel(toPicture(before.picture, 'town-unbatched'), toPicture(stock.picture, 'town-level')) > 40);
  // The crates and their mirror images, the mounds, two merged materials, three kept nodes and the door's knob.
  assert.deepEqual([before.calls, stock.calls, entry.level.drawCalls], [38, 9, 9]);

  await call('open', urlOf('dist'), entry.path);
  const shared = await call('draw', ...camera);
  assert.ok(shared.calls < stock.calls && psnrOnModel(toPicture(stock.picture, 'town-stock'), toPicture(shared.picture, 'town-runtime')) > 40);
  await call('recolour', 'Lamp');
  await call('hide', 'Sign');
  const changed = await call('draw', ...camera);
  assert.deepEqual([changed.calls, changed.triangles], [shared.calls + 1, shared.triangles - 12]);
  const colliders = await call('listColliders');
  assert.deepEqual(colliders.filter(({ type }) => type !== 'box').map(({ name, type, isTrigger, mass }) => [name, type, isTrigger, mass]),
    [['Ground', 'mesh', false, undefined], ['Log', 'capsule', false, 7], ['Zone', 'sphere', true, undefined]]);
  // Unity's X is mirrored. The log is 6 m long, with a radius of 1 m around a height of 3 m.
  const balls = await call('dropBalls', [[3, 8, -9], [0, 8, -5], [20, 8, 10], [18.5, 8, 10], [6.9, 8, 0], [8.1, 8, 0]]);
  balls.forEach(({ rests }, i) => assert.ok(Math.abs(rests - [0, 0, 2, 1, 4, 0][i]) < 0.02, `ball ${i} rests at ${rests}`));
  await call('move', 'Door', [-3, 1, -9]);
  assert.ok(Math.abs((await call('dropBalls', [[-3, 8, -9]]))[0].drawn - 2.15) < 0.01, 'the knob follows the door');

  // Unity changes level where a group of 1 m fills a tenth, and then a hundredth, of the view: at 8.7 m and at 87 m.
  await call('open', urlOf('dist'), grove.path);
  const seen = [];
  for (const distance of [8, 10, 80, 95]) seen.push((await call('draw', [0, 0, -distance], [0, 0, 0])).triangles);
  assert.ok(seen[0] > 500, `${seen[0]} triangles up close`);
  assert.deepEqual(seen.slice(1), [12, 12, 0]);
  assert.deepEqual(view.errors, []);
});

test('a large model that is marked as a level switches its detail by cell, and its UCX meshes collide', async (t) => {
  const root = tempFolder();
  const wall = 'o UCX_Wall_01\nv 0 20 0\nv 4 20 0\nv 0 20 4\nv 1 19 1\nf -4 -2 -3\nf -4 -3 -1\nf -3 -2 -1\nf -2 -4 -1';
  fs.writeFileSync(path.join(root, 'land.obj'), `${hills(90, 400)}\n${wall}`);
  fs.writeFileSync(path.join(root, 'smelt.json'), JSON.stringify({ defaults: [{ match: 'land.obj', model: { level: true, cellSize: 110, colliders: 'mesh' } }] }));
  smelt('build', root);
  const [entry] = manifestOf(root);
  assert.deepEqual([entry.level.drawCalls, entry.level.colliders, entry.modelCache.triCounts], [16, 2, [2 * 90 * 90]]);
  const view = await openPage(root);
  t.after(() => view.close());
  const call = (...args) => view.call('level-view.mjs', ...args);
  await call('open', urlOf('dist'), entry.path);
  const below = [[50, 30, 50], [50, 0, 50.1]];
  const [near, far] = [await call('draw', ...below), await call('draw', [200, 9000, 200], [200, 0, 201])];
  assert.ok(far.triangles < 0.5 * 2 * 90 * 90 && far.calls === 16, `${far.triangles} triangles from afar`);
  const [onWall, onLand] = await call('dropBalls', [[1, 30, 1], [130, 30, 270]]);
  assert.ok(Math.abs(onWall.rests - 20) < 0.02 && onWall.drawn < 10 && Math.abs(onLand.rests - onLand.drawn) < 0.5);
  await call('open', urlOf(`dist${entry.modelCache.lodPaths[0]}`));
  const whole = await call('draw', ...below);
  assert.ok(near.calls < 16 && near.picture === whole.picture, 'what is under the camera has all its detail');
});

test('entries reach scenes, what their scripts use, paths in data, and the atlas of a sprite', () => {
  const { root, add } = town({ entries: ['game.json'] });
  for (const [i, name] of ['ui/coin.png', 'other/gem.png', 'sky.png', 'spare.png'].entries()) add(name, solidPng([i, 0, 0, 255]));
  add('ui/ui.atlas.json', JSON.stringify({ members: ['*.png'] }));
  add('other/other.atlas.json', JSON.stringify({ members: ['*.png'] }));
  add('game.json', JSON.stringify({ first: 'town.unity', icon: 'UI\\coin.png#coin', sky: '/smelt/Assets/sky.png', version: '1.2.3' }));
  smelt('build', root);
  const reached = ['bullet.prefab', 'creak.ogg', 'game.json', 'sky.png', 'town.unity', 'ui/coin.png', 'ui/ui.atlas.json'];
  assert.deepEqual(pathsOf(root), reached.map((name) => `/Assets/${name}`));
  smelt('build', root, '--entry', 'Assets/grove.unity');
  assert.deepEqual(pathsOf(root), ['/Assets/grove.unity']);
  assert.ok(!filesBelow(path.join(root, 'dist')).some((file) => file.includes('town')));

  add('broken.json', `{ "level": "town.unity", "id": ${guidOf('x')}`);
  assert.ok(trySmelt('build', root, '--entry', 'broken.json').codes.includes('project.entry-not-followed'));
  assert.deepEqual(trySmelt('build', root, '--entry', 'Assets/Door.cs').codes, ['project.unreadable-entry']);
  add('binary.unity', Buffer.from([0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 22, 0, 0, 0, 0, 0, 0, 0, 0]));
  assert.ok(trySmelt('build', root, '--entry', 'binary.unity').codes.includes('unity.binary'));
});
