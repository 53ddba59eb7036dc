// node bench/serve.mjs [ASSETS...]: how long `smelt serve` takes from a save to its event, among so many assets and while
// a long bake runs, and to answer for a texture in a cold project of heavy models.
// The peer is `smelt texture`, which only bakes the same image.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { grainyPng } from '../tests/web/art.mjs';
import { makeProject, startServer } from '../tests/web/server.mjs';
import { program } from '../tests/web/workspace.mjs';
import { imageOf, manyAssets } from './many-assets.mjs';
import { measure } from './measure.mjs';

const SAVES = 15;
const HEAVY_MODELS = 200;
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 100000];

/** A rough terrain of 2 × side² triangles. */
function terrainObj(side, seed) {
  const lines = [];
  for (let i = 0; i < (side + 1) ** 2; i++) lines.push(`v ${i % (side + 1)} ${Math.sin(i * (0.37 + seed)).toFixed(3)} ${Math.floor(i / (side + 1))}`);
  for (let i = 0; i < side * side; i++) {
    const corner = i + Math.floor(i / side) + 1;
    lines.push(`f ${corner} ${corner + side + 1} ${corner + side + 2} ${corner + 1}`);
  }
  return lines.join('\n');
}

function bakeMilliseconds(png) {
  const files = makeProject({ 'a.png': png });
  return 1000 * measure([program, 'texture', files.at('a.png'), '-o', files.at('a.ktx2')], { runs: 5 }).wall;
}

let version = 0;

// Each save is written in place, as most editors do.
async function timeSaves(server, project) {
  const [stream] = await once(http.get(server.url, { path: '/api/events' }), 'response');
  const times = [];
  for (let save = 0; save < SAVES; save++) {
    await sleep(200);
    const bytes = imageOf(0xff0000 + version++);
    const heard = new Promise((resolve) => {
      const listen = (chunk) => /invalidate-assets\n.*"\/saved\.png"/.test(chunk) && (stream.off('data', listen), resolve());
      stream.on('data', listen);
    });
    const started = performance.now();
    fs.writeFileSync(project.at('saved.png'), bytes);
    await heard;
    times.push(performance.now() - started);
  }
  stream.on('error', () => {}).destroy();
  return times.sort((a, b) => a - b);
}

const bake = bakeMilliseconds(imageOf(1));
const print = (label, times) => console.log(label.padEnd(44), `median ${times[SAVES >> 1].toFixed(0)} ms (x${(times[SAVES >> 1] / bake).toFixed(1)}), slowest ${times.at(-1).toFixed(0)} ms`);
console.log('smelt texture, the bake alone'.padEnd(44), `${bake.toFixed(0)} ms`);
for (const count of counts) {
  const project = makeProject({ 'saved.png': imageOf(0) }, manyAssets(count));
  const server = await startServer(project);
  await server.get('/api/rescan-assets');
  // Or else the first save would wait for the end of the first build, and for the disk to take what that wrote.
  execFileSync('sync', ['--file-system', project.folder]);
  await sleep(2000);
  print(`save to event, ${count} assets`, await timeSaves(server, project));

  project.write('terrain.obj', terrainObj(1400, 0));
  const started = performance.now();
  let baking = true;
  const long = server.get('/terrain.obj.processed.glb').then(() => (baking = false));
  await sleep(2000);
  const times = await timeSaves(server, project);
  if (!baking) throw new Error('the long bake ended before the saves did');
  await long;
  print(`the same during a bake of ${((performance.now() - started) / 1000).toFixed(0)} s`, times);
  await server.stop();
  fs.rmSync(project.folder, { recursive: true });
}

const wanted = grainyPng(512, 0);
const cold = makeProject({ 'z/wall.png': wanted, 'z/wall.png.meta.json': { texture: { format: 'ktx2-uastc' } } });
for (let i = 0; i < HEAVY_MODELS; i++) cold.write(`models/${i}.obj`, terrainObj(224, i / 1000));
const started = performance.now();
const server = await startServer(cold);
const { status } = await server.get('/z/wall.png~uastc.ktx2');
const waited = performance.now() - started;
await server.stop();
if (status !== 200) throw new Error(`the texture's status is ${status}`);
console.log(`a 512² texture among ${HEAVY_MODELS} cold models`.padEnd(44), `${waited.toFixed(0)} ms (x${(waited / bakeMilliseconds(wanted)).toFixed(1)} its bake)`);
