// Runs one of the pages of game/ in Chromium, under `vite dev`.
/* global game */
import assert from 'node:assert/strict';
import { launchBrowser, watchedPage } from './browser.mjs';
import { solidPng } from './glb.mjs';
import { makeProject, until } from './server.mjs';
import { TEST_GAME, looksLike, startVite } from './vite.mjs';

export const [RED, GREEN, BLUE, YELLOW, BLACK] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 0, 0]];
export const png = (color, side = 8) => solidPng([...color, 255], side);

/** Runs in the page before its scripts, and counts the WebGL objects that are alive. */
function countGpuObjects() {
  const alive = { Texture: new Set(), Buffer: new Set() };
  const { prototype } = WebGL2RenderingContext;
  for (const [kind, objects] of Object.entries(alive)) {
    const [create, remove] = [prototype[`create${kind}`], prototype[`delete${kind}`]];
    prototype[`create${kind}`] = function make() {
      const object = create.call(this);
      objects.add(object);
      return object;
    };
    prototype[`delete${kind}`] = function free(object) {
      objects.delete(object);
      remove.call(this, object);
    };
  }
  globalThis.gpuObjects = () => ({ textures: alive.Texture.size, buffers: alive.Buffer.size });
}

export async function play(t, name, files, viteOptions = {}) {
  const project = makeProject(files);
  const [vite, browser] = await Promise.all([startVite(TEST_GAME, project, { base: '/my game/', ...viteOptions }), launchBrowser()]);
  t.after(async () => {
    await browser.close();
    await vite.close();
  });
  const watched = await watchedPage(browser);
  await watched.page.addInitScript(countGpuObjects);
  await watched.page.goto(`${vite.url}${name}.html`);
  await until(async () => watched.errors.length || watched.page.evaluate(() => 'game' in globalThis));
  assert.deepEqual(watched.errors, []);
  const run = (code, value) => watched.page.evaluate(code, value);
  const becomes = async (code, expected, isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b)) => {
    let last;
    await until(async () => isSame((last = await run(code)), expected)).catch(() => assert.deepEqual(last, expected, `${JSON.stringify(last)} ${watched.errors.join('\n')}`));
  };
  return { project, vite, watched, run, becomes, shows: (...colors) => becomes(() => game.draw(), colors, looksLike) };
}
