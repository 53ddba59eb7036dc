import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { openPage, toPicture, urlOf } from './browser.mjs';
import { validatorErrors } from './validator.mjs';
import { filesBelow, judge, needsShared, program, shared, smelt, tempFolder } from './workspace.mjs';

const corpus = path.join(shared, 'corpus');

test('real FBX files keep their geometry, at rest and in motion', needsShared, () => {
  const { stdout, text } = judge('fbx-score.mjs', path.join(corpus, 'fbx'), '--run', `"${program}" convert {in} -o {out}`);
  assert.match(stdout, /files match/, text);
  // docs/performance.md says why these differ.
  const explained = /edge_circle_7400_binary|ngon_irregular_7400_binary|max_quote_6100_ascii/;
  assert.deepEqual(stdout.split('\n').filter((line) => line.startsWith('FAIL') && !explained.test(line)), []);
});

test('no converted FBX or BVH file has a validator error', needsShared, async () => {
  const inputs = filesBelow(corpus).filter((file) => /^(fbx|rigs)\/.*\.(fbx|bvh)$/i.test(file));
  const { outputs } = smelt('convert', ...inputs.map((file) => path.join(corpus, file)), '-o', tempFolder());
  assert.equal(outputs.length, inputs.length);
  for (const { input, output } of outputs) assert.deepEqual(await validatorErrors(output), [], input);
});

test('a walk from another file plays upright in three.js', needsShared, async () => {
  const folder = tempFolder();
  smelt('convert', path.join(corpus, 'rigs/humanoid/pab_arnaud.fbx'), '--clips', path.join(corpus, 'rigs/clips/pab_walk.fbx'),
    '-o', path.join(folder, 'walker.glb'));
  const page = await openPage(folder);
  try {
    const depths = [];
    for (const time of [0, 0.3, 0.9, 1.3]) {
      const { picture, boxNow: [min, max] } = await page.call('three-view.mjs', 'drawModel', urlOf('walker.glb'), { clip: 0, time, from: [1, 0.1, 0.4] });
      assert.ok(toPicture(picture, `walker-${time}`).data.some((byte) => byte > 0));
      assert.ok(Math.abs(min[1]) < 0.05 && max[1] > 1.7 && max[1] < 1.9, `from ${min[1]} to ${max[1]} m at ${time} s`);
      assert.ok(max[0] - min[0] < 1, 'the arms have come down from the T pose');
      depths.push((min[2] + max[2]) / 2);
    }
    assert.ok(depths.at(-1) - depths[0] > 1.2);
    assert.deepEqual(page.errors, []);
  } finally {
    await page.close();
  }
});
