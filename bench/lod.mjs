// node bench/lod.mjs: simplifies a generated surface of a million triangles to 0.15, beside gltfpack.
import fs from 'node:fs';
import path from 'node:path';
import { checkout, program, smelt, tempFolder } from '../tests/web/workspace.mjs';
import { measure, printRow } from './measure.mjs';

const SIDE = 708; // vertices
const folder = tempFolder();
const [obj, input, output] = ['hills.obj', 'hills.glb', 'out.glb'].map((name) => path.join(folder, name));

const height = (x, z) => [1, 2.3, 5.1, 11.7].reduce((sum, k) => sum + Math.sin(7 * k * x + k) * Math.cos(6 * k * z - x * k) / (12 * k), 0);
const lines = [];
for (let i = 0; i < SIDE * SIDE; i++) {
  const [x, z] = [(i % SIDE) / SIDE, Math.floor(i / SIDE) / SIDE];
  const normal = [height(x - 1e-4, z) - height(x + 1e-4, z), 2e-4, height(x, z - 1e-4) - height(x, z + 1e-4)];
  lines.push(`v ${x} ${height(x, z)} ${z}`, `vt ${x} ${z}`, `vn ${normal.map((value) => value / Math.hypot(...normal)).join(' ')}`);
}
for (let i = 1; i <= SIDE * (SIDE - 1); i++) {
  if (i % SIDE) lines.push(`f ${[i, i + SIDE, i + SIDE + 1, i + 1].map((corner) => `${corner}/${corner}/${corner}`).join(' ')}`);
}
fs.writeFileSync(obj, lines.join('\n'));
console.log(`${smelt('convert', obj, '-o', input).outputs[0].triangles} triangles`);

const gltfpack = [path.join(checkout, 'node_modules/.bin/gltfpack'), '-i', input, '-o', output, '-noq', '-kv', '-si', '0.15'];
const peer = measure([...gltfpack, '-sp', '-sv', '-se', '0.05']);
printRow('gltfpack, best mode', peer);
printRow('gltfpack, default', measure(gltfpack), peer);
printRow('smelt', measure([program, 'lod', input, '--ratio', '0.15', '-o', output]), peer);
