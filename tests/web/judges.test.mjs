import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { judge, needsShared, program, shared } from './workspace.mjs';

const corpus = (name) => path.join(shared, 'corpus', name);

for (const folder of ['gltf', 'rigs']) {
  test(`convert loses nothing of the files in ${folder}`, needsShared, () => {
    const { status, text } = judge('gltf-score.mjs', corpus(folder), '--run', `"${program}" convert {in} -o {out}`);
    assert.equal(status, 0, text);
  });
}

test('built models have the published share of the size and the error of gltfpack', needsShared, () => {
  const models = ['quadruped/khronos_fox.glb', 'quadruped/quaternius_wolf.glb', 'humanoid/godot_robot.glb'];
  const { status, stdout, text } = judge('pack-score.mjs', program, ...models.map((name) => corpus(`rigs/${name}`)), '--json');
  assert.equal(status, 0, text);
  const { bytes, rest, clips, normal, uv } = JSON.parse(stdout).total;
  assert.ok(bytes <= 0.86 && Math.max(rest, clips, normal, uv) <= 1, stdout);
});

test('levels reach their ratios with the published share of the error of gltfpack', needsShared, () => {
  const { status, stdout, text } = judge('lod-score.mjs', corpus('gltf/lod'), corpus('rigs/humanoid/mannequiny.glb'),
    '--json', '--run', `"${program}" lod {in} --ratio {ratio} -o {out}`);
  assert.equal(status, 0, text);
  const { rows } = JSON.parse(stdout);
  assert.deepEqual(rows.filter((row) => !row.reached), []);
  const peer = JSON.parse(fs.readFileSync(corpus('gltf/lod-reference.json'))).peers['gltfpack-best'].rows;
  const pairs = rows.map((row) => [row, peer.find((other) => other.model === row.model && other.ratio === row.ratio)])
    .filter(([, other]) => other?.reached);
  // The figures of docs/performance.md, which may be missed by a twentieth.
  for (const [key, published] of Object.entries({ mean: 0.35, p99: 0.4, normal: 0.63, uv: 0.65 })) {
    const logs = pairs.filter(([row]) => row[key]).map(([row, other]) => Math.log(row[key] / other[key]));
    const ratio = Math.exp(logs.reduce((a, b) => a + b) / logs.length);
    console.log(`${key}: ${ratio.toFixed(2)} of gltfpack's, over ${logs.length} runs`);
    assert.ok(ratio <= 1.05 * published, `${key}: ${ratio}`);
  }
});
