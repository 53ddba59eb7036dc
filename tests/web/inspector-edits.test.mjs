// What an artist changes and learns in the inspector, through clicks in Chromium.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { PNG } from 'pngjs';
import { ballGlb, grainyPng, paintPng } from './art.mjs';
import { launchBrowser, watchedPage } from './browser.mjs';
import { solidPng } from './glb.mjs';
import { panoramaOf, wavOf } from './media.mjs';
import { served, until } from './server.mjs';
import { checkout } from './workspace.mjs';

const paint = (gltf, color) => gltf.materials.push({ ...gltf.materials[0], pbrMetallicRoughness: { baseColorFactor: [...color, 1] } }) - 1;
const addBall = (gltf, material, translation, scale = 1) => gltf.scenes[0].nodes.push(gltf.nodes.push({
  mesh: gltf.meshes.push({ primitives: [{ ...gltf.meshes[0].primitives[0], material }] }) - 1, translation, scale: [scale, scale, scale],
}) - 1);

const FILES = {
  'props/ball.glb': ballGlb({ rings: 36, texture: 'rock.png' }), 'props/rock.png': grainyPng(128, 1), 'props/moss.png': grainyPng(64, 2), 'junk.glb': 'garbage, not a model',
  'flat.png': solidPng([9, 9, 9, 255], 64), 'flat.png.meta.json': { texture: { format: 'png', maxSize: 16 } }, 'plan.xyz': 'a plan',
  'wide/a.png': solidPng([255, 0, 0, 255], 64), 'small.atlas.json': { pageSize: 16, members: ['wide/*'] },
  // Its green nose is at -Z, where a VRM 0 faces.
  'doll.vrm': ballGlb({ color: [1, 0, 0], edit(gltf) {
    addBall(gltf, paint(gltf, [0, 1, 0]), [0, 0, -1], 0.4);
    Object.assign(gltf, { extensionsUsed: [...gltf.extensionsUsed, 'VRM'], extensions: { VRM: { specVersion: '0.0', humanoid: { humanBones: [] } } } });
  } }),
  'glass.glb': ballGlb({ edit(gltf) {
    addBall(gltf, paint(gltf, [0, 1, 0]), [0, 0, 0], 0.5);
    gltf.materials[0] = { pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor: 0 }, extensions: { KHR_materials_transmission: { transmissionFactor: 1 } } };
    gltf.extensionsUsed.push('KHR_materials_transmission');
  } }),
  'walk.glb': ballGlb({ skinned: true, clip: true, edit(gltf) {
    Object.assign(gltf, { nodes: gltf.nodes.slice(0, 2), scenes: [{ nodes: [0] }], meshes: undefined, skins: undefined, materials: undefined });
  } }),
  'green.glb': ballGlb({ color: [0, 1, 0] }), 'hero.png': paintPng(64, 16, (x) => [x * 4, 0, 255 - x * 4]), 'hero.png.meta.json': { type: '2d' },
  'hum.wav': wavOf(44100, (i) => 0.3 * Math.sin(i / 20)), 'noon.hdr': panoramaOf(64, () => [0.2, 0.5, 2]),
  'sign.ttf': fs.readFileSync(`${checkout}/examples/lighthouse/art/fonts/sign.ttf`),
};

test('the inspector, for an artist', async (t) => {
  const { project, server } = await served(t, FILES);
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, errors } = await watchedPage(browser, { viewport: { width: 1280, height: 800 } });
  await page.goto(server.url);

  const card = (name) => page.getByRole('option', { name, exact: true });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const field = (name) => page.getByRole('form').getByLabel(name, { exact: true }).first();
  const fact = (name) => page.locator('.facts div', { has: page.getByText(name, { exact: true }) }).locator('dd').textContent();
  const notice = (text) => page.locator('.notices').getByText(text).waitFor();
  const open = async (name) => {
    await page.getByRole('searchbox').fill(name);
    await card(name).click();
    await page.getByRole('searchbox').fill('');
    await page.getByRole('heading', { name: name.split('/').at(-1) }).waitFor();
  };
  const becomes = async (read, expected) => {
    let last;
    await until(async () => JSON.stringify((last = await read())) === JSON.stringify(expected)).catch(() => assert.deepEqual(last, expected));
  };
  /** Where the viewport is green, as shares of its width and height. */
  const greens = async () => {
    const { data, width, height } = PNG.sync.read(await page.screenshot({ clip: await page.locator('.viewport').boundingBox() }));
    const found = [];
    for (let i = 0; i < width * height; i++) if (data[4 * i + 1] > data[4 * i] + 60 && data[4 * i + 1] > data[4 * i + 2] + 60) found.push([(i % width) / width, i / width / height]);
    return found;
  };

  await t.test('it says what really happened', async () => {
    await open('flat.png');
    await page.getByRole('table', { name: 'Variants' }).getByText('scaled, then lossless').waitFor();
    project.write('smelt.json', '{ broken');
    await page.locator('.banner').waitFor();
    await field('Max size').fill('8');
    await button('Apply').click();
    await page.getByText(/smelt\.json/).last().waitFor();
    await page.locator('.settings .primary[aria-busy=false]').waitFor();
    assert.equal(await page.getByText(/^Applied/).count(), 0);
    project.write('smelt.json', {});
    await becomes(() => page.getByRole('alert').count(), 0);

    await open('small.atlas.json');
    await page.getByText('All its sprites were left out').waitFor();
    await button('Set Page size…').first().click();
    assert.equal(await page.evaluate(() => document.activeElement.id), 'setting--pageSize');
    await open('junk.glb');
    assert.doesNotMatch(await page.getByRole('alert').textContent(), /comma|JSON/);
    project.write('junk.glb', FILES['green.glb']);
    await becomes(() => page.getByRole('alert').count(), 0);
  });

  await t.test('a finding\'s button mends it', async () => {
    project.write('junk.glb', ballGlb({ edit(gltf) {
      delete gltf.meshes[0].primitives[0].attributes.NORMAL;
      delete gltf.materials[0].extensions;
    } }));
    const finding = page.getByRole('listitem').filter({ hasText: 'doctor.missing-normals' });
    await finding.getByRole('button', { name: 'Fix' }).click();
    await finding.waitFor({ state: 'detached' });
    await page.getByText('Advanced').click();
    await field('Lightmap UV').check();
    await button('Apply').click();
    await until(() => project.json('junk.glb.meta.json').doctor.lightmapUv);
    await becomes(() => page.getByText('doctor.second-uvs').count(), 0);
  });

  await t.test('a model opens whole and from its front, at any scale, and beside its source', async () => {
    await open('doll.vrm');
    await until(async () => (await greens()).length > 500, 'its nose');
    await open('glass.glb');
    await until(async () => (await greens()).length > 2000, 'what is inside the glass');
    await open('walk.glb');
    await becomes(() => fact('Bones'), '2');
    assert.equal(await button('Skeleton').getAttribute('aria-pressed'), 'true');

    await open('green.glb');
    const isFramed = async () => {
      const found = await greens();
      return found.length > 5000 && found.every((place) => place.every((share) => share > 0.02 && share < 0.98));
    };
    await until(isFramed);
    await field('Scale to').fill('50');
    await button('Apply').click();
    await until(async () => /^50/.test(await fact('Size')));
    await until(isFramed);
    await button('Beside source').click();
    await until(async () => (await greens()).some(([x]) => x < 0.5) && (await greens()).some(([x]) => x > 0.5) && !(await page.locator('.stage[aria-busy=true]').count()));
  });

  await t.test('the form starts with what matters, and levels are a table', async () => {
    await open('props/ball.glb');
    await field('Triangles of LOD 1').fill('30');
    assert.equal(await field('Encoder').isVisible(), false);
    await field('Distance of LOD 1').fill('12');
    await page.keyboard.press('Tab');
    await button('Apply').click();
    await becomes(async () => (await server.entry('/props/ball.glb')).modelCache.lodDistances[1], 12);
    assert.equal(project.json('props/ball.glb.meta.json').model.lodRatios[1], 0.3);
    await page.getByRole('region', { name: 'Uses' }).getByRole('link', { name: 'rock.png' }).click();
    await page.getByRole('region', { name: 'Used by' }).getByRole('link', { name: 'ball.glb' }).click();
    await button('Re-import').click();
    await page.getByRole('radio', { name: 'Parts' }).waitFor();
    assert.equal(await page.getByRole('listbox').getByRole('option', { name: /mat\.json/ }).count(), 0);
  });

  await t.test('several assets, or a folder, are set by one rule', async () => {
    await page.getByRole('searchbox').fill('props/');
    await card('props/moss.png').click();
    await card('props/rock.png').click({ modifiers: ['Control'] });
    await page.getByRole('link', { name: 'Set 2 together' }).click();
    await page.getByRole('heading', { name: '2 assets selected' }).waitFor();
    await field('Max size').fill('32');
    await button('Apply').click();
    await notice('Applied to 2 assets.');
    assert.deepEqual(project.json('smelt.json').defaults.map(({ texture }) => texture), [{ maxSize: 32 }]);
    await card('props/rock.png').getByText('32 × 32').waitFor();
    await page.getByRole('link', { name: 'Close' }).click();
    await page.getByRole('searchbox').fill('');
    await page.getByLabel('Folder').selectOption('props');
    await page.getByRole('link', { name: 'Set folder' }).click();
    await page.getByRole('radio', { name: /^Textures/ }).last().click();
    await field('Format').selectOption('webp');
    await button('Apply').click();
    await becomes(async () => (await server.entry('/props/moss.png')).texture.format, 'webp');
    assert.equal(project.json('smelt.json').defaults.at(-1).match, '/props/**');
  });

  await t.test('dropped files join the folder, and overwrite nothing', async () => {
    const drop = (name, bytes) => page.evaluate(([file, content]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(content)], file));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, [name, [...bytes]]);
    await drop('new é.png', solidPng([1, 2, 3, 255], 8));
    await card('props/new é.png').getByText('8 × 8').waitFor();
    await drop('rock.png', solidPng([1, 2, 3, 255], 8));
    await notice('Added 0 files');
    assert.deepEqual(fs.readFileSync(project.at('props/rock.png')), FILES['props/rock.png']);
    await page.getByLabel('Folder').selectOption('All folders');
  });

  await t.test('the overview weighs the build, explains auto, and includes what was held back', async () => {
    await page.getByRole('link', { name: 'Overview' }).click();
    const tile = (name) => page.getByRole('group', { name: 'Treemap' }).getByRole('link', { name });
    await tile('hum.wav').waitFor();
    await page.getByRole('radio', { name: 'On the GPU' }).click();
    await tile('hum.wav').waitFor({ state: 'detached' });
    await tile('props/ball.glb').first().waitFor();
    assert.match(await page.getByRole('region', { name: 'What auto picked' }).textContent(), /hero\.png/);
    await page.getByRole('region', { name: 'Held back' }).getByText('.xyz', { exact: true }).click();
    await button('Include plan.xyz').click();
    await notice('plan.xyz now ships.');
    assert.equal((await server.entry('/plan.xyz')).type, 'file');
  });

  await t.test('a sheet is cut, pinned and bordered on its picture', async () => {
    await open('hero.png');
    await page.getByRole('radio', { name: 'Sprites' }).click();
    await page.getByRole('img', { name: 'Sheet' }).waitFor();
    const drag = async (from, to) => {
      const { x, y, width } = await page.locator('svg.editable').boundingBox();
      await page.mouse.move(x + (from[0] * width) / 64, y + (from[1] * width) / 64);
      await page.mouse.down();
      await page.mouse.move(x + (to[0] * width) / 64, y + (to[1] * width) / 64);
      await page.mouse.up();
    };
    await drag([8, 8], [16, 15.9]);
    await becomes(() => fact('Slices'), '4');
    await page.getByRole('img', { name: 'Animation' }).waitFor();
    await page.getByRole('radio', { name: 'Pivot' }).click();
    await drag([4, 12], [4, 12]);
    await becomes(() => project.json('hero.png.meta.json').pivot, { x: 0.25, y: 0.75 });
    await notice('Applied to hero.png.');
    await page.getByRole('radio', { name: 'Borders' }).click();
    await drag([0.5, 8], [3, 8]);
    await becomes(() => project.json('hero.png.meta.json').border?.l, 3);
  });

  await t.test('a sound, a font and a sky have views of their own', async () => {
    await open('hum.wav');
    await button('Play Result').click();
    await button('Stop Result').waitFor();
    assert.equal(await page.getByRole('img', { name: /^Waveform/ }).count(), 2);
    await open('sign.ttf');
    await until(() => page.evaluate(() => [...document.fonts].some(({ status }) => status === 'loaded')));
    await open('noon.hdr');
    await until(async () => {
      const { data: [red, , blue] } = PNG.sync.read(await page.screenshot({ clip: { ...await page.locator('.viewport').boundingBox().then(({ x, y }) => ({ x: x + 20, y: y + 20 })), width: 1, height: 1 } }));
      return blue > red + 40;
    });
    assert.deepEqual(errors.filter((text) => !text.startsWith('Failed to load resource')), []);
  });
});
