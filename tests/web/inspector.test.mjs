// The inspector, through clicks and keys in Chromium.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { PNG } from 'pngjs';
import { ballGlb, grainyPng, paintPng } from './art.mjs';
import { launchBrowser, watchedPage } from './browser.mjs';
import { solidPng } from './glb.mjs';
import { served, startServer, until } from './server.mjs';

const HOSTILE = '<img src=x onerror="document.title=1">.png';
const FILES = {
  'smelt.json': { include: ['*.txt'], defaults: [{ match: 'rock.png', texture: { format: 'ktx2-uastc', maxSize: 128 } }] },
  'rock.png': grainyPng(128, 1), 'glass.png': paintPng(16, 16, () => [200, 100, 50, 0]), 'glass.png.meta.json': { texture: { format: 'png', role: 'none' } },
  'ball.glb': ballGlb({ rings: 36, texture: grainyPng(32, 2, [40, 90, 200]), clip: true, skinned: true }),
  'icons/a.png': solidPng([255, 0, 0, 255], 20), 'icons/b.png': solidPng([0, 255, 0, 255], 12), 'ui.atlas.json': '{\n  "version": 1,\n  "pageSize": 256,\n  "members": ["icons/*"]\n}\n',
  [HOSTILE]: 'not an image <script>document.title=1</script>', 'notes.txt': '<b>plain</b>',
};

test('the inspector', async (t) => {
  const { project, server } = await served(t, FILES);
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const watched = await watchedPage(browser, { viewport: { width: 1280, height: 720 } });
  const { page } = watched;
  await page.goto(server.url);

  const card = (name) => page.getByRole('option', { name, exact: true });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const field = (name) => page.getByRole('form').getByLabel(name, { exact: true }).first();
  const cards = () => page.getByRole('listbox').getByRole('option').evaluateAll((all) => all.map((each) => each.title));
  const fact = (name) => page.locator('.facts div', { has: page.getByText(name, { exact: true }) }).locator('dd').textContent();
  const tableOf = (name) => page.getByRole('table', { name, exact: true }).locator('tbody tr').evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
  const pixelOf = (name) => page.getByRole('img', { name, exact: true }).evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]);
  const becomes = async (read, expected) => {
    let last;
    await until(async () => JSON.stringify((last = await read())) === JSON.stringify(expected)).catch(() => assert.deepEqual(last, expected));
  };
  const canvasWidths = () => page.locator('.sheet canvas').evaluateAll((all) => all.map((canvas) => canvas.width));
  const open = async (name) => {
    await card(name).click();
    await page.getByRole('heading', { name }).waitFor();
  };
  // The new figures come by an event, which may be ahead of the answer that frees the form.
  const applied = () => page.locator('.settings .primary[aria-disabled=true][aria-busy=false]').waitFor();

  await t.test('the grid has thumbnails, sizes and findings, and is searched and filtered', async () => {
    await card('ball.glb').locator('img').waitFor();
    assert.match(await card('rock.png').textContent(), /128 × 128\d+\.\d kB/);
    await page.getByRole('searchbox').fill('ICONS png');
    await becomes(cards, ['icons/a.png', 'icons/b.png']);
    await page.getByRole('searchbox').fill('');
    await page.getByRole('radio', { name: 'Problems' }).click();
    await becomes(cards, [HOSTILE]);
    await page.getByRole('radio', { name: 'All' }).click();
  });

  await t.test('names and contents show as text', async () => {
    await open(HOSTILE);
    assert.match(await page.getByRole('alert').textContent(), /image\.unknown-format/);
    await open('notes.txt');
    await page.getByText('<b>plain</b>').waitFor();
    assert.equal(await page.locator('img[src="x"]').count(), 0);
  });

  await t.test('a changed setting is applied and gives new figures, and taking it back follows the project again', async () => {
    await open('rock.png');
    await becomes(() => field('Max size').inputValue(), '128');
    // A new format takes the old file away, so its pixels must have come by then.
    await becomes(canvasWidths, [128, 128]);
    const [[, before]] = await tableOf('Variants');
    await field('Max size').fill('32');
    await field('Format').selectOption('ktx2-etc1s');
    await button('Apply').click();
    await becomes(() => fact('Size'), '32 × 32');
    await applied();
    await becomes(canvasWidths, [32, 128]);
    const [[variant, after, , psnr]] = await tableOf('Variants');
    const { textureCache } = await server.entry('/rock.png');
    assert.deepEqual([variant, after, psnr], ['ETC1S', `${textureCache.variantBytes.etc1s} B`, `${textureCache.variantPsnr.etc1s.toFixed(1)} dB`]);
    assert.notEqual(after, before);
    assert.deepEqual(project.json('rock.png.meta.json').texture, { format: 'ktx2-etc1s', maxSize: 32 });

    await button('Reset Max size').click();
    await button('Reset Format').click();
    await button('Apply').click();
    await becomes(() => fact('Size'), '128 × 128');
    await applied();
    assert.deepEqual(Object.keys(project.json('rock.png.meta.json')), ['version', 'id']);
  });

  await t.test('an invalid setting is refused in the form, and the sidecar stays', async () => {
    const sidecar = project.text('rock.png.meta.json');
    await page.getByText('Advanced').click();
    await field('UASTC level').fill('9');
    await button('Apply').click();
    assert.match(await page.getByRole('alert').textContent(), /“UASTC level” is 9, but must be a whole number from 0 up to 4/);
    assert.equal(project.text('rock.png.meta.json'), sidecar);
    await button('Revert').click();
    assert.equal(await field('UASTC level').inputValue(), '2');
    await until(() => watched.errors.length);
    assert.match(watched.errors.splice(0).join(), /^Failed to load resource.*400[^,]*$/);
  });

  await t.test('a texture shows its mips and channels, with a slider over the source', async () => {
    const { textureCache } = await server.entry('/rock.png');
    await page.getByRole('radio', { name: 'RGB', exact: true }).click();
    await becomes(() => fact('PSNR here'), `${textureCache.variantPsnr.uastc.toFixed(1)} dB`);
    const { x, y, width } = await page.locator('.wipe').boundingBox();
    await page.mouse.click(x + width / 4, y + 5);
    await becomes(() => page.getByRole('slider').inputValue(), '25');
    await page.getByLabel('Mip', { exact: true }).selectOption('3: 16 × 16');
    await becomes(canvasWidths, [16, 16]);

    await open('glass.png');
    for (const [channel, grey] of [['R', 200], ['G', 100], ['B', 50], ['A', 0]]) {
      await page.getByRole('radio', { name: channel, exact: true }).click();
      await becomes(() => pixelOf('Result'), [grey, grey, grey, 255]);
    }
  });

  await t.test('a broken save shows its error over the last good version, until it is mended', async () => {
    project.write('glass.png', FILES['glass.png'].subarray(0, 45));
    await page.getByText('The last good version stays live').waitFor();
    assert.equal(await fact('Size'), '16 × 16');
    project.write('glass.png', solidPng([1, 2, 3, 77], 24));
    await becomes(() => pixelOf('Source'), [77, 77, 77, 255]);
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });

  await t.test('a model switches levels, and shows its wireframe, skeleton and clips', async () => {
    await open('ball.glb');
    const { triCounts } = (await server.entry('/ball.glb')).modelCache;
    const overlay = page.locator('.overlay');
    const picture = async () => {
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
      const { x, y, width, height } = await page.locator('.viewport').boundingBox();
      return PNG.sync.read(await page.screenshot({ clip: { x: x + 12, y: y + 12, width: width - 24, height: height - 52 } })).data.toString('base64');
    };
    const seen = new Set();
    const looksNew = () => until(async () => seen.size < seen.add(await picture()).size, 'a new picture');
    await overlay.waitFor();
    await looksNew();
    await button('Wireframe').click();
    await looksNew();
    for (const level of [1, 2]) {
      await page.getByRole('radio', { name: `LOD ${level}` }).click();
      await overlay.getByText(`LOD ${level} · ${triCounts[level].toLocaleString('en')} triangles`).waitFor();
      await looksNew();
    }
    await button('Skeleton').click();
    await looksNew();

    const home = await picture();
    const { x, y } = await page.locator('.viewport').boundingBox();
    await page.mouse.move(x + 100, y + 100);
    await page.mouse.down();
    await page.mouse.move(x + 160, y + 130);
    await page.mouse.up();
    await looksNew();
    await page.getByRole('radio', { name: 'Auto' }).click();
    await overlay.getByText('LOD 0').waitFor();
    await page.getByRole('application').focus();
    for (let i = 0; i < 14; i++) await page.keyboard.press('-');
    await overlay.getByText('LOD 2').waitFor();
    await page.getByRole('radio', { name: 'LOD 2' }).click();
    await button('Reset camera').click();
    await until(async () => (await picture()) === home, 'the first view');

    await page.getByLabel('Clip').selectOption('slide');
    await button('Pause').click();
    await page.getByRole('slider').fill('0.25');
    await page.getByText('0.25 s').waitFor();
    await looksNew();
  });

  await t.test("a model's new ratios give new triangle counts, and its embedded image has a source", async () => {
    await field('Triangles of LOD 1').fill('50');
    await button('Remove LOD 2').click();
    await button('Apply').click();
    await becomes(async () => (await tableOf('Levels')).map((row) => row[2]), ['100%', '50%']);
    await page.getByRole('link', { name: 'Embedded image' }).click();
    assert.deepEqual(await pixelOf('Source'), [...PNG.sync.read(grainyPng(32, 2, [40, 90, 200])).data.subarray(0, 4)]);
  });

  await t.test('an atlas shows its frames, and its settings go into its own file', async () => {
    await open('ui.atlas.json');
    await becomes(async () => (await tableOf('Frames')).map((row) => row.slice(0, 2)), [['a', '20 × 20'], ['b', '12 × 12']]);
    await page.locator('.frames rect').last().click();
    await becomes(() => page.getByLabel('Picked frame').textContent(), 'b');
    await field('Page size').fill('24');
    await button('Apply').click();
    await becomes(() => fact('Pages'), '2');
    await applied();
    assert.deepEqual(Object.entries(project.json('ui.atlas.json')), [['version', 1], ['pageSize', 24], ['members', ['icons/*']]]);
  });

  await t.test('Re-import and Re-import all write their files', async () => {
    await button('Re-import').click();
    await page.getByText('Re-imported ui.atlas.json.').waitFor();
    assert.equal(project.json('ui.atlas.json.meta.json').atlasCache.pages.length, 2);
    await button('Re-import all').click();
    await button('Re-import everything').click();
    await page.getByText('Re-imported 6 assets; 1 failed.').waitFor();
    assert.ok(fs.existsSync(project.at('materials/ball.glb/Paint.mat.json')));
  });

  await t.test('it works by keyboard alone, at a narrow width too', async () => {
    await page.setViewportSize({ width: 390, height: 720 });
    const focused = () => page.evaluate(() => document.activeElement.getAttribute('aria-label') ?? document.activeElement.id);
    await page.keyboard.press('Escape');
    await becomes(focused, 'Assets');
    for (const key of ['/', ...'icons/', 'ArrowDown']) await page.keyboard.press(key);
    await becomes(cards, ['icons/a.png', 'icons/b.png']);
    for (const key of ['ArrowRight', 'Enter']) await page.keyboard.press(key);
    await becomes(focused, 'detail-title');
    await field('Max size').waitFor();
    await until(async () => (await page.keyboard.press('Tab'), page.evaluate(() => document.activeElement.textContent === 'Advanced')));
    await page.keyboard.press('Enter');
    await until(async () => (await page.keyboard.press('Tab'), (await focused()) === 'setting-texture-flipY'));
    for (const key of ['Space', 'Enter']) await page.keyboard.press(key);
    await until(() => project.json('icons/b.png.meta.json').texture?.flipY);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.keyboard.press('Escape');
    await becomes(focused, 'Assets');
  });

  await t.test('it follows the system between light and dark, until one is chosen', async () => {
    const isDark = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128);
    assert.equal(await isDark(), false);
    await page.emulateMedia({ colorScheme: 'dark' });
    assert.equal(await isDark(), true);
    await button('Light theme').click();
    await becomes(isDark, false);
  });

  await t.test('all that took one page load, no other host and no error', () => {
    assert.deepEqual(watched.requests.filter((url) => !url.startsWith(server.url) && !/^(blob|data):/.test(url)), []);
    assert.deepEqual([watched.loads, watched.errors], [1, []]);
  });

  await t.test('it catches up when the server comes back', async () => {
    await server.stop();
    await page.getByText('Offline').waitFor();
    project.write('icons/c.png', solidPng([0, 0, 255, 255], 8));
    // Another test's connection may hold the port for a while.
    const again = await until(() => startServer(project, '--port', new URL(server.url).port).catch((error) => assert.match(error.message, /serve\.address/)));
    t.after(again.stop);
    await card('icons/c.png').getByText('in ui.atlas.json').waitFor();
  });
});
