import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { measureLightmap, readPrimitives, trianglesOf } from './lightmap-measure.mjs';
import { validatorErrors } from './validator.mjs';
import { checkout, filesBelow, needsShared, shared, smelt, tempFolder } from './workspace.mjs';

async function checkLightmap(model) {
  const output = path.join(tempFolder(), 'unwrapped.glb');
  smelt('convert', model, '--lightmap-uv', '-o', output);
  const { overlaps, collapsed, outside, stretch } = measureLightmap(readPrimitives(output).flatMap(trianglesOf));
  assert.deepEqual({ overlaps, collapsed, outside }, { overlaps: 0, collapsed: 0, outside: false }, model);
  assert.ok(stretch < 1.01, `${model}: ${stretch}`);
  assert.deepEqual(await validatorErrors(output), []);
}

test('lightmap UVs of the example cover no texel twice', () => checkLightmap(path.join(checkout, 'examples/lighthouse/art/models/island.glb')));

test('lightmap UVs of real models cover no texel twice', needsShared, async () => {
  const folder = path.join(shared, 'corpus/gltf/lod');
  for (const file of filesBelow(folder).filter((name) => /\.gl(b|tf)$/.test(name))) await checkLightmap(path.join(folder, file));
});

test('fixed real models are valid, and a second --fix changes no byte', needsShared, async () => {
  const [once, twice] = [tempFolder(), tempFolder()];
  for (const corpus of ['gltf', 'rigs/humanoid']) {
    const { files } = smelt('doctor', path.join(shared, 'corpus', corpus), '--fix', '-o', `${once}/`);
    for (const { file, output } of files) {
      const known = /\.fbx$/.test(file) ? [] : await validatorErrors(file);
      assert.deepEqual((await validatorErrors(output)).filter((code) => !known.includes(code)), [], file);
    }
  }
  for (const { file, output, fixed } of smelt('doctor', once, '--fix', '-o', `${twice}/`).files) {
    assert.deepEqual(fixed, [], file);
    assert.ok(fs.readFileSync(file).equals(fs.readFileSync(output)), file);
  }
});
