// A build's files in other engines' own loaders, with decoders from the same site.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { build } from 'esbuild';
import { ballGlb } from './art.mjs';
import { openPage, urlOf } from './browser.mjs';
import { solidPng } from './glb.mjs';
import { makeProject } from './server.mjs';
import { looksLike } from './vite.mjs';
import { checkout, program, tempFolder } from './workspace.mjs';

const COLOR = [40, 200, 90];
const BONES = ['hips', 'spine', 'head', ...['left', 'right'].flatMap((side) => ['UpperLeg', 'LowerLeg', 'Foot', 'UpperArm', 'LowerArm', 'Hand'].map((bone) => side + bone))];
const BABYLON = ['Engines/engine', 'scene', 'Cameras/freeCamera', 'Maths/math.vector', 'Loading/sceneLoader'].map((name) => `@babylonjs/core/${name}.js`);

function asVrm(gltf) {
  const humanBones = Object.fromEntries(BONES.map((name, i) => [name, { node: gltf.nodes.push({ name, translation: [0, i / 20, 0] }) - 1 }]));
  const [hips, ...others] = Object.values(humanBones).map(({ node }) => node);
  gltf.nodes[hips].children = others;
  gltf.scenes[0].nodes.push(hips);
  gltf.extensionsUsed.push('VRMC_vrm');
  gltf.extensions = { VRMC_vrm: { specVersion: '1.0', meta: { name: 'Ball', authors: ['smelt'], licenseUrl: 'https://vrm.dev/licenses/1.0/' }, humanoid: { humanBones } } };
}

test('a default build draws in stock Babylon.js, PlayCanvas and three-vrm', async (t) => {
  const site = tempFolder();
  const project = makeProject({
    'models/ball.glb': ballGlb({ texture: '../skin.png' }), 'skin.png': solidPng([...COLOR, 255], 64), 'doll.vrm': ballGlb({ texture: solidPng([...COLOR, 255], 64), edit: asVrm }),
    'smelt.json': { defaults: [{ match: 'skin.png', texture: { format: 'ktx2-uastc' } }] },
  });
  execFileSync(program, ['build', project.folder, '-o', path.join(site, 'out')], { stdio: 'pipe' });
  for (const folder of ['Basis', 'meshopt']) fs.cpSync(path.join(checkout, 'node_modules/@babylonjs/core/assets', folder), path.join(site, 'decoders'), { recursive: true });
  const modules = [...BABYLON, 'smelt-runtime/babylon', '@babylonjs/core/Loading/loadingScreen.js'];
  const contents = `${modules.map((name, i) => `import * as m${i} from '${name}';`).join('')} export default [${modules.map((_, i) => `m${i}`)}];`;
  await build({ stdin: { contents, resolveDir: checkout }, bundle: true, format: 'esm', outfile: path.join(site, 'babylon.js') });

  const { assets } = JSON.parse(fs.readFileSync(path.join(site, 'out/assets.manifest.json')));
  const fileOf = (name) => urlOf(`out${assets.find((entry) => entry.path === name).files[0]}`);
  const { page, call, errors, close } = await openPage(site);
  t.after(close);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  for (const engine of ['inBabylon', 'inPlayCanvas']) {
    const color = await call('engine-view.mjs', engine, fileOf('/models/ball.glb'));
    assert.ok(looksLike([color], [COLOR]), `${engine}: ${color} ${errors}`);
  }
  const [color, head] = await call('engine-view.mjs', 'inThreeVrm', fileOf('/doll.vrm'));
  assert.deepEqual([looksLike([color], [COLOR]), head], [true, 'head']);
  assert.deepEqual([errors, requests.filter((url) => !url.startsWith(page.url()) && !/^(blob|data):/.test(url))], [[], []]);
});
