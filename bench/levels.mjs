#!/usr/bin/env node
// node bench/levels.mjs PROJECT SCENE...: each Unity scene, by its path in the project, as a level beside
// `gltfpack -cc -mi` on the GLB of `smelt scene`. Draw calls and looks are of the whole level in three.js, and bytes are
// gzipped, without images. Balls are dropped in Rapier from a grid above it. With $SMELT_PICTURES set to a folder, the
// pictures are kept there.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { openPage, psnrOnModel, toPicture, urlOf } from '../tests/web/browser.mjs';
import { readGlb } from '../tests/web/glb.mjs';
import { checkout, copyFiles, smelt, tempFolder, trySmelt } from '../tests/web/workspace.mjs';

function download(file) {
  const bytes = fs.readFileSync(file);
  const { images = [], bufferViews } = file.endsWith('.glb') ? readGlb(file) : {};
  for (const view of images.flatMap(({ bufferView }) => bufferViews?.[bufferView] ?? [])) {
    const start = 28 + bytes.readUInt32LE(12) + (view.byteOffset ?? 0);
    bytes.fill(0, start, start + view.byteLength);
  }
  return gzipSync(bytes).length;
}

const [project, ...scenes] = process.argv.slice(2);
const work = tempFolder();
const view = await openPage(work);
const call = (...args) => view.call('level-view.mjs', ...args);
console.log('| level | draw calls: unbatched | gltfpack | smelt | kB: gltfpack | smelt | its detail files | dB: gltfpack | smelt | balls on the drawn surface |');
console.log('| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |');
for (const [i, scene] of scenes.entries()) {
  const [plain, peer, output] = [`${i}.glb`, `${i}-peer.glb`, `dist${i}`].map((name) => path.join(work, name));
  smelt('scene', path.join(project, scene), '-o', plain);
  execFileSync(path.join(checkout, 'node_modules/.bin/gltfpack'), ['-i', plain, '-o', peer, '-cc', '-mi'], { stdio: 'ignore' });
  trySmelt('build', project, '-o', output, '--frozen', '--cache', path.join(work, 'cache'), '--entry', scene);
  copyFiles(path.join(checkout, 'node_modules/three/examples/jsm/libs/basis'), path.join(output, 'basis'));
  const entry = JSON.parse(fs.readFileSync(path.join(output, 'assets.manifest.json'))).assets.find((each) => each.path === `/${scene}`);
  const kilobytes = (files) => (files.reduce((sum, file) => sum + download(file), 0) / 1000).toFixed(1);
  const own = (files) => kilobytes(files.map((file) => output + file));

  const [min, max] = await call('open', urlOf(`${i}.glb`));
  const centre = min.map((low, k) => (low + max[k]) / 2);
  const size = Math.hypot(...max.map((high, k) => high - min[k]));
  const camera = [centre.map((value, k) => value + size * [0.35, 0.55, 0.6][k]), centre, 768];
  const before = await call('draw', ...camera);
  await call('open', urlOf(`${i}-peer.glb`));
  const packed = await call('draw', ...camera);
  await call('open', urlOf(`dist${i}`), entry.path);
  const after = await call('draw', ...camera);
  const grid = Array.from({ length: 49 }, (_, n) => [min[0] + (max[0] - min[0]) * (n % 7 + 0.43) / 7, max[1] + 1, min[2] + (max[2] - min[2]) * (Math.floor(n / 7) + 0.57) / 7]);
  const balls = (await call('dropBalls', grid)).filter(({ drawn }) => drawn !== undefined);
  const name = path.basename(scene, '.unity');
  console.log(`| ${[name, before.calls, packed.calls, after.calls, kilobytes([peer]),
    own([...entry.modelCache.lodPaths, ...(entry.uses ?? []).filter((file) => file.endsWith('.bin'))]), own(entry.level.detailPaths),
    ...Object.entries({ gltfpack: packed, level: after }).map(([kind, { picture }]) =>
      psnrOnModel(toPicture(before.picture, `${name}-unbatched`), toPicture(picture, `${name}-${kind}`)).toFixed(1)),
    `${balls.filter(({ rests, drawn }) => Math.abs(rests - drawn) < 0.1).length} of ${balls.length}`].join(' | ')} |`);
}
await view.close();
