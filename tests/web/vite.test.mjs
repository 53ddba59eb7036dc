// The Vite plugin, and the examples that use it.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { PNG } from 'pngjs';
import smelt from 'smelt-runtime/vite';
import { build } from 'vite';
import { ballGlb } from './art.mjs';
import { launchBrowser, serveFolders, toPicture, watchedPage } from './browser.mjs';
import { solidPng } from './glb.mjs';
import { makeProject, openEvents, request, until } from './server.mjs';
import { TEST_GAME, serverOf, startVite, viteConfig } from './vite.mjs';
import { checkout, copyFiles, filesBelow, program, tempFolder } from './workspace.mjs';

const example = (name) => path.join(checkout, 'examples', name);
const copyOfProject = (name) => makeProject({}, copyFiles(example(name), tempFolder(), (file) => file.startsWith('art/') || file === 'smelt.json'));
const viewport = { width: 480, height: 300 };

async function newPage(t) {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  return watchedPage(browser, { viewport });
}

/** How many pixels of the page pass a test of their red, green and blue. */
async function pixelsThat(page, passes) {
  const { data } = PNG.sync.read(await page.screenshot());
  let count = 0;
  for (let at = 0; at < data.length; at += 4) count += passes(data[at], data[at + 1], data[at + 2]);
  return count;
}

const isLeafy = (r, g, b) => g > r + 15 && g > b + 25;
const isGold = (r, g, b) => r > 200 && g > 150 && b < 110;

for (const [name, project, base, landmark] of [['harbour', 'lighthouse', './', isLeafy], ['coins', 'coins', '/games/coins/', isGold]]) {
  test(`the production build of ${name} runs from a static server under a sub-path, and asks no other host`, async (t) => {
    const site = tempFolder();
    const { default: config } = await import(path.join(example(name), 'vite.config.js'));
    await build(viteConfig(example(name), copyOfProject(project), { base, build: { ...config.build, outDir: path.join(site, name), minify: false } }));
    const files = filesBelow(site);
    for (const file of ['assets.manifest.json', 'basis/basis_transcoder.wasm', 'pixi-ktx/libktx.wasm']) assert.ok(files.includes(`${name}/smelt/${file}`), file);
    assert.deepEqual(files.filter((file) => /^[^~]*\.png$|\.meta\./.test(file)), []);

    const server = await serveFolders({ games: site });
    t.after(server.close);
    const { page, errors, requests } = await newPage(t);
    await page.goto(`${server.url}games/${name}/index.html`);
    await until(async () => errors.length || (await pixelsThat(page, landmark)) > 100);
    toPicture(`,${(await page.screenshot()).toString('base64')}`, `example-${name}`);
    assert.deepEqual(errors, []);
    assert.ok(requests.some((url) => url.includes('.ktx2')) && requests.some((url) => url.endsWith('.wasm')));
    assert.deepEqual(requests.filter((url) => !url.startsWith(`${server.url}games/${name}/`) && !url.startsWith('blob:')), []);
    assert.deepEqual(requests.filter((url) => url.includes('/api/')), []);
  });
}

test('under vite dev, overwriting a PNG and a GLB changes the harbour with no page load', async (t) => {
  const project = copyOfProject('lighthouse');
  const watched = await newPage(t);
  const vite = await startVite(example('harbour'), project);
  t.after(vite.close);
  const { page } = watched;
  await page.goto(vite.url);
  await page.getByText('crates to go').waitFor();
  const changes = [
    ['art/textures/tower.png', solidPng([255, 0, 255, 255], 64), (r, g, b) => r > 100 && b > 100 && g < r / 2],
    ['art/models/boat.glb', ballGlb({ color: [0, 1, 0] }), (r, g, b) => g > 240 && r < 20 && b < 20],
  ];
  for (const [file, bytes, isNew] of changes) {
    assert.ok((await pixelsThat(page, isNew)) < 20);
    project.write(file, bytes);
    await until(async () => (await pixelsThat(page, isNew)) > 100, file);
  }
  assert.deepEqual([watched.loads, watched.errors], [1, []]);
});

test('the proxy gives this machine every route, other machines only the assets, and other sites nothing', async (t) => {
  const project = makeProject({ 'rock.png': solidPng([1, 2, 3, 255]) });
  const vite = await startVite(TEST_GAME, project);
  t.after(vite.close);
  const statusOf = async (target, headers, method) => (await request(vite.url, `/smelt${target}`, { headers, method, body: method && '{"path":"/rock.png"}' })).status;
  const statuses = (headers) => Promise.all([
    statusOf('/rock.png~webp.webp', headers), statusOf('/api/read-meta?path=/rock.png', headers), statusOf('/%61pi/read-meta?path=/rock.png', headers),
    statusOf('/.smelt/project', headers), statusOf('/api/reimport', headers, 'POST'),
  ]);
  assert.deepEqual(await statuses({}), [200, 200, 200, 200, 200]);
  assert.deepEqual(await statuses({ host: '192.0.2.7:5173' }), [200, 403, 403, 403, 403]);
  for (const headers of [{ host: 'game.example' }, { origin: 'https://game.example' }]) assert.deepEqual(await statuses(headers), [403, 403, 403, 403, 403]);

  const events = await openEvents(vite.url, '/smelt/api/events');
  project.write('rock.png', solidPng([4, 5, 6, 255]));
  await until(() => events.invalidated().includes('/rock.png'));
  assert.ok(serverOf(project));
  await vite.close();
  assert.ok(!serverOf(project), 'smelt ends with Vite');
});

test('vite build ships only what the plugin\'s entries reach', async () => {
  const page = makeProject({ 'index.html': '<!doctype html>', 'art/game.json': { icon: 'used.png' }, 'art/used.png': solidPng([1, 2, 3, 255]), 'art/bad.png': 'not an image' });
  await build(viteConfig(page.folder, page, { plugins: [smelt({ program, entries: ['game.json'] })] }));
  assert.deepEqual(filesBelow(path.join(page.folder, 'dist/smelt')).map((file) => file.split('.')[0].replace('/', '')).sort(), ['assets', 'game', 'used']);
});

test('a bad asset fails vite build, and a missing program says what to do', async () => {
  const page = makeProject({ 'index.html': '<!doctype html>', 'art/bad.png': 'not an image' });
  await assert.rejects(build(viteConfig(page.folder, { folder: 'art' })), /error\[image\.unknown-format\]: bad\.png/);
  await assert.rejects(startVite(page.folder, page, { plugins: [smelt({ program: './none' })] }), /cannot start .*"program" option/);
  await assert.rejects(startVite(page.folder, { folder: 'missing' }), /error\[project\.missing\]/);
});
