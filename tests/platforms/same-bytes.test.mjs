import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { freshCheckout, hashesOf, noise, write } from '../web/team.mjs';
import { checkout, copyFiles, filesBelow, needsShared, shared, tempFolder } from '../web/workspace.mjs';
import { TARGETS, runOn } from './targets.mjs';

const [first, ...others] = TARGETS;

function differences(expected, actual) {
  const bytesOf = (folder, file) => (fs.existsSync(path.join(folder, file)) ? fs.readFileSync(path.join(folder, file)) : Buffer.alloc(0));
  return [...new Set([...filesBelow(expected), ...filesBelow(actual)])].filter((file) => !bytesOf(expected, file).equals(bytesOf(actual, file)));
}

/** `fill(target, folder)` runs on each target, and must fill its folder with the same files. */
async function compare(t, fill) {
  const expected = tempFolder();
  fill(first, expected);
  assert.ok(filesBelow(expected).length > 1);
  for (const target of others) {
    await t.test(target, () => {
      const actual = tempFolder();
      fill(target, actual);
      assert.deepEqual(differences(expected, actual), []);
    });
  }
}

for (const corpus of ['textures', 'gltf', 'fbx', 'rigs']) {
  test(`a build of the ${corpus} corpus gives the same bytes`, needsShared, (t) => {
    const project = copyFiles(path.join(shared, 'corpus', corpus), tempFolder(), (file) => !file.endsWith('.json'));
    return compare(t, (target, output) => runOn(target, ['build', project, '--frozen', '-o', output, '--cache', tempFolder()]));
  });
}

test('each texture format, fix and picture has the same bytes', (t) => {
  const project = freshCheckout({ images: 1, side: 96 });
  const [image, model] = ['art/textures/tower.png', 'art/models/island.glb'].map((file) => path.join(project, file));
  const jobs = {
    'uastc.ktx2': ['texture', image, '--max-size', '200', '--rdo', '1'],
    'etc1s.ktx2': ['texture', image, '--format', 'ktx2-etc1s'],
    'lossy.webp': ['texture', image],
    'exact.webp': ['texture', image, '--webp-lossless'],
    'small.png': ['texture', image, '--max-size', '100'],
    'fixed.glb': ['convert', model, '--fix', '--lightmap-uv', '--ktx2'],
    'far.glb': ['lod', model, '--ratio', '0.3'],
    'picture.png': ['probe', model, '--thumbnail'],
  };
  return compare(t, (target, output) => {
    for (const [name, args] of Object.entries(jobs)) assert.equal(runOn(target, [...args, '-o', path.join(output, name)]).status, 0, name);
  });
});

test('sounds, fonts and skies have the same bytes', (t) => {
  const project = tempFolder();
  const variants = [
    ...['opus', 'vorbis', 'mp3'].map((format) => ['audio/surf.wav', { audio: { format, loudness: -20 } }]),
    ...['bitmap', 'sdf'].map((atlas) => ['fonts/sign.ttf', { font: { atlas, ranges: ['U+20-5A'] } }]), ['skies/noon.hdr', { environment: { format: 'both' } }],
  ];
  variants.forEach(([source, settings], i) => {
    write(project, i + path.extname(source), fs.readFileSync(path.join(checkout, 'examples/lighthouse/art', source)));
    write(project, `${i}${path.extname(source)}.meta.json`, JSON.stringify(settings));
  });
  return compare(t, (target, output) => runOn(target, ['build', project, '--frozen', '-o', output, '--cache', tempFolder()]));
});

test('retargeted clips have the same bytes', needsShared, (t) => {
  const rigs = path.join(shared, 'corpus/rigs');
  const { cases } = JSON.parse(fs.readFileSync(path.join(rigs, 'pairs.json')));
  return compare(t, (target, output) => cases.filter((_, i) => i % 5 === 0).forEach((pair, i) => {
    runOn(target, ['retarget', path.join(rigs, pair.target), '--from', path.join(rigs, pair.donor), '--clips', pair.clip, '-o', path.join(output, `${i}.glb`)]);
  }));
});

test("each target builds from another's remote cache, and bakes nothing", async (t) => {
  const remote = tempFolder();
  const buildOn = (target) => {
    const project = freshCheckout();
    // Windows would find it by the name that the model has for it.
    fs.rmSync(path.join(project, 'art/sign/paint.png'));
    write(project, 'art/sign/Paint.PNG', noise(16, 99));
    const { built, status } = runOn(target, ['build', project, '--remote-cache', remote]);
    return { built, status, shipped: hashesOf(path.join(project, 'dist')) };
  };
  const expected = buildOn(first);
  assert.ok(expected.built > 0);
  for (const target of others) await t.test(target, () => assert.deepEqual(buildOn(target), { ...expected, built: 0 }));
});
