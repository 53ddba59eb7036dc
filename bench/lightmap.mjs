// node bench/lightmap.mjs MODEL...: lightmap UVs beside xatlas (the npm package xatlas-web), on the same triangles.
// That build takes no options and leaves no padding of its own, so smelt runs at a padding of 1 as well as its default.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { measureLightmap, readPrimitives, trianglesOf } from '../tests/web/lightmap-measure.mjs';
import { program, smelt, tempFolder } from '../tests/web/workspace.mjs';
import { measure } from './measure.mjs';

const require = createRequire(import.meta.url);
const wasmBinary = fs.readFileSync(require.resolve('xatlas-web/dist/xatlas-web.wasm'));
// It is built for browsers only, and checks for one.
const script = fs.readFileSync(require.resolve('xatlas-web/dist/xatlas-web.js'), 'utf8');
const createXatlas = new Function('window', 'document', `${script}\nreturn Module;`)({}, {});

// It takes 16-bit indices, so a larger primitive goes in as several meshes.
function* piecesOf({ positions, indices }) {
  const most = positions.length / 3 > 65535 ? 65535 : indices.length;
  for (let at = 0; at < indices.length; at += most) {
    const places = new Map();
    const own = indices.subarray(at, at + most).map((index) => places.get(index) ?? places.set(index, places.size).get(index));
    yield { indices: Uint16Array.from(own), positions: Float32Array.from([...places.keys()].flatMap((i) => [...positions.subarray(3 * i, 3 * i + 3)])) };
  }
}

// The ratio of the atlas's sides is not reported, so it is taken to be the one that gives xatlas the least stretch.
function bestFigures(triangles) {
  const stretchAt = (aspect) => measureLightmap(triangles, { size: 1, aspect }).stretch;
  const [low, middle, high] = [0.8, 1, 1.25].map((aspect) => stretchAt(aspect) ** 2);
  // The squared stretch is a hyperbolic cosine of the ratio's logarithm.
  const aspect = Math.exp(Math.atanh((low - high) / (2 * middle * Math.sinh(Math.log(1.25)))));
  return measureLightmap(triangles, { aspect });
}

async function runXatlas(primitives) {
  const xatlas = await createXatlas({ wasmBinary, print() {}, printErr() {} }).ready;
  const pieces = primitives.flatMap((primitive) => [...piecesOf(primitive)]);
  const started = process.cpuUsage();
  xatlas.createAtlas();
  const ids = pieces.map(({ positions, indices }) => {
    const mesh = xatlas.createMesh(positions.length / 3, indices.length, false, false);
    xatlas.HEAPU16.set(indices, mesh.indexOffset / 2);
    xatlas.HEAPF32.set(positions, mesh.positionOffset / 4);
    if (xatlas.addMesh() !== 0) throw new Error('xatlas refuses a mesh');
    return mesh.meshId;
  });
  xatlas.generateAtlas();
  const { user, system } = process.cpuUsage(started);
  const triangles = ids.flatMap((id, i) => {
    const data = xatlas.getMeshData(id);
    const heap = (view, offset, count) => view.slice(offset / 4, offset / 4 + count);
    const origins = [...heap(xatlas.HEAPU32, data.originalIndexOffset, data.newVertexCount)];
    return trianglesOf({
      positions: origins.flatMap((origin) => [...pieces[i].positions.subarray(3 * origin, 3 * origin + 3)]),
      uvs: heap(xatlas.HEAPF32, data.uvOffset, 2 * data.newVertexCount),
      indices: heap(xatlas.HEAPU32, data.indexOffset, data.newIndexCount),
    });
  });
  return { ...bestFigures(triangles), cpu: (user + system) / 1e6 };
}

const print = (label, { coverage, stretch, overlaps, collapsed, cpu }) => console.log(
  `  ${label.padEnd(18)} coverage ${coverage.toFixed(3)}  stretch ${stretch.toFixed(4)}  overlaps ${overlaps}  collapsed ${collapsed}  ${cpu.toFixed(2)} s CPU`);

const [plain, unwrapped] = ['plain.glb', 'unwrapped.glb'].map((name) => path.join(tempFolder(), name));
for (const model of process.argv.slice(2)) {
  console.log(path.basename(model));
  smelt('convert', model, '-o', plain);
  for (const padding of ['4', '1']) {
    const { cpu } = measure([program, 'convert', plain, '--lightmap-uv', '--lightmap-padding', padding, '-o', unwrapped], { runs: 1 });
    print(`smelt, padding ${padding}`, { ...measureLightmap(readPrimitives(unwrapped).flatMap(trianglesOf)), cpu });
  }
  print('xatlas', await runXatlas(readPrimitives(plain)));
}
