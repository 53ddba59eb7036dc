import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openPage, psnrOnModel, toPicture, urlOf } from './browser.mjs';
import { validatorErrors } from './validator.mjs';
import { checkout, copyFiles, needsShared, shared, smelt, tempFolder } from './workspace.mjs';

const BAR = 32; // dB

function build(project) {
  assert.equal(smelt('build', project).failed, 0);
  const { assets } = JSON.parse(fs.readFileSync(path.join(project, 'dist/assets.manifest.json')));
  return assets.filter((asset) => asset.type === 'model');
}

// `mustNeedTextures` names the models whose look depends on their textures, to show that the bar can fail.
async function checkModels(t, project, source, mustNeedTextures) {
  const models = build(project);
  assert.ok(models.length > 0);
  const view = await openPage(project);
  const draw = async (file, options, name) => {
    const result = await view.call('three-view.mjs', 'drawModel', urlOf(file), options);
    return { ...result, picture: toPicture(result.picture, name) };
  };
  try {
    for (const model of models) {
      await t.test(model.path, async (each) => {
        const [name, levels] = [path.basename(model.path), model.modelCache.lodPaths.map((level) => `dist${level}`)];
        const known = await validatorErrors(path.join(project, source + model.path));
        for (const level of levels) {
          assert.deepEqual((await validatorErrors(path.join(project, level))).filter((code) => !known.includes(code)), [], level);
        }
        const original = await draw((source + model.path).replace(/^\//, ''), {}, `${name}-0-source`);
        const { bounds } = original;
        const built = await draw(levels[0], { bounds }, `${name}-1-built`);
        const psnr = psnrOnModel(original.picture, built.picture);
        each.diagnostic(`${name}: ${psnr.toFixed(1)} dB`);
        assert.ok(psnr > BAR, `${psnr} dB`);
        assert.equal(built.clips, original.clips);
        assert.equal((await draw(levels.at(-1), { bounds }, `${name}-2-far`)).textures, built.textures);
        if (mustNeedTextures.test(name)) {
          const bare = await draw(levels[0], { bounds, bare: true }, `${name}-3-bare`);
          assert.ok(psnrOnModel(original.picture, bare.picture) < BAR);
        }
        assert.deepEqual(view.errors.splice(0), []);
      });
    }
  } finally {
    await view.close();
  }
}

test('the example looks like its source in stock three.js', async (t) => {
  const project = copyFiles(path.join(checkout, 'examples/lighthouse'), tempFolder(), (file) => !file.startsWith('dist/'));
  await checkModels(t, project, 'art', /./);
});

test('real models look like their sources in stock three.js', needsShared, async (t) => {
  const project = tempFolder();
  for (const folder of ['gltf', 'textures', 'rigs']) {
    copyFiles(path.join(shared, 'corpus', folder), path.join(project, folder), (file) => !/\.(fbx|bvh)$/.test(file));
  }
  await checkModels(t, project, '', /ToyCar|Shoe|Vase|Spaces|mage|valid_f|fox|crimsom|godette/);
});
