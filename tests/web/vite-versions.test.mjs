// The Vite plugin on the oldest and the newest Vite, in the set-ups that games have.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import smelt from 'smelt-runtime/vite';
import { ballGlb } from './art.mjs';
import { launchBrowser, serveFolders, watchedPage } from './browser.mjs';
import { solidPng } from './glb.mjs';
import { makeProject, request, until } from './server.mjs';
import { serversOf } from './vite.mjs';
import { checkout, program } from './workspace.mjs';

const FETCHES = "import options from 'virtual:smelt';\nconst status = fetch(`${options.baseUrl}assets.manifest.json`).then((response) => response.status);\n";

function makeGame(files = {}) {
  const game = makeProject({
    'deep/index.html': '<!doctype html><link rel="icon" href="data:,"><script type="module" src="../main.js"></script>',
    'main.js': `${FETCHES}new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).onmessage = async ({ data }) => (document.title = [await status, data]);`,
    'worker.js': `${FETCHES}status.then((value) => postMessage(value));`, 'plain.js': `${FETCHES}status.then((value) => (document.title = [value, 200]));`,
    'server.js': 'export default 1;', 'art/rock.png': solidPng([1, 2, 3, 255]), ...files,
  });
  fs.symlinkSync(path.join(checkout, 'node_modules'), game.at('node_modules'));
  const config = (more) => ({ root: game.folder, cacheDir: game.at('.vite'), configFile: false, logLevel: 'silent', plugins: [smelt({ program })], ...more });
  return { game, config };
}

// Vite 8 refuses the Node of Debian 12.
const [major, minor] = process.versions.node.split('.').map(Number);
for (const name of ['vite-oldest', 'vite', 'vite-newest']) {
  test(name, { skip: name === 'vite-newest' && major + minor / 100 < 20.19 && 'it needs Node 20.19' }, async (t) => {
    const vite = await import(name);

    await t.test('ten restarts leave one server, and large cookies pass', async () => {
      const { game, config } = makeGame();
      const art = { folder: game.at('art') };
      const server = await vite.createServer(config({ server: { host: '127.0.0.1', port: 0 }, optimizeDeps: { noDiscovery: true } }));
      try {
        await server.listen();
        for (let i = 0; i < 10; i++) await server.restart();
        assert.equal(serversOf(art).length, 1);
        assert.equal((await request(server.resolvedUrls.local[0], '/smelt/assets.manifest.json', { headers: { cookie: `a=${'b'.repeat(12_000)}` } })).status, 200);
      } finally {
        await server.close();
      }
      assert.deepEqual(serversOf(art), []);
    });

    await t.test('a relative base holds for any names and formats, and in a worker', async () => {
      const browser = await launchBrowser();
      t.after(() => browser.close());
      for (const output of [{}, { entryFileNames: '[name].js' }, { entryFileNames: 'js/a/[name]-[hash].js', format: 'iife' }]) {
        const { game, config } = makeGame();
        if (output.format) game.write('main.js', game.text('plain.js'));
        await vite.build(config({ base: './', build: { rollupOptions: { input: game.at('deep/index.html'), output } } }));
        const site = await serveFolders({ site: game.at('dist') });
        t.after(site.close);
        const { page, errors } = await watchedPage(browser);
        await page.goto(`${site.url}site/deep/index.html`);
        assert.deepEqual([await until(async () => errors[0] ?? page.title()), output], ['200,200', output]);
      }
    });

    await t.test('client and server environments that share the plugin ship the assets once', { skip: !vite.createBuilder }, async () => {
      const { game, config } = makeGame();
      const environments = {
        client: { build: { outDir: 'dist/client', rollupOptions: { input: game.at('deep/index.html') } } }, ssr: { build: { outDir: 'dist/server', ssr: 'server.js' } },
      };
      await (await vite.createBuilder(config({ environments, builder: { sharedPlugins: true } }))).buildApp();
      assert.deepEqual(['client', 'server'].map((each) => fs.existsSync(game.at(`dist/${each}/smelt/assets.manifest.json`))), [true, false]);
    });

    await t.test('the manual\'s snippets build with the defaults', async () => {
      const snippets = [...fs.readFileSync(path.join(checkout, 'docs/runtime.md'), 'utf8').matchAll(/```js\n(import [^`]*virtual:smelt[^`]*)```/g)];
      assert.ok(snippets.length > 0);
      const { game, config } = makeGame({ 'main.js': snippets[0][1] });
      await vite.build(config({ build: { minify: false, rollupOptions: { input: game.at('deep/index.html') } } }));
      assert.ok(fs.existsSync(game.at('dist/smelt/basis/basis_transcoder.wasm')));
    });
  });
}

test('a typo in a path or a clip fails the type check, and the types follow the project', async (t) => {
  const lines = [
    ["(await loader.loadModel('/ball.glb')).play('slide');", true], ["loader.loadModel('ball.glb'); loader.loadTexture('./rock.png');", true],
    ["loader.loadModel('0a000000-0000-4000-8000-00000000000b');", true], ['(await loader.loadModel(name)).play(name); loader.loadModel(`/${name}.glb`);', true],
    ["loader.loadModel('/bal.glb');", false], ["loader.loadModel('/rock.png');", false], ["(await loader.loadModel(name)).play('slid');", false],
  ];
  const { game, config } = makeGame({
    'art/ball.glb': ballGlb({ clip: true }), 'package.json': { type: 'module' },
    'tsconfig.json': { compilerOptions: { strict: true, noEmit: true, skipLibCheck: true, target: 'ES2022', module: 'NodeNext', types: [] }, include: ['src'] },
    'src/main.ts': `import type { ThreeAssets } from 'smelt-runtime/three'; declare const loader: ThreeAssets, name: string;\n${lines.map(([code]) => code).join('\n')}`,
  });
  const server = await (await import('vite')).createServer(config({ server: { middlewareMode: true, ws: false }, optimizeDeps: { noDiscovery: true } }));
  t.after(() => server.close());
  const types = () => (fs.existsSync(game.at('src/smelt-assets.d.ts')) ? game.text('src/smelt-assets.d.ts') : '');
  await until(() => types().includes('"slide"'));
  const { stdout } = spawnSync(process.execPath, [path.join(checkout, 'node_modules/typescript/bin/tsc')], { cwd: game.folder, encoding: 'utf8' });
  assert.deepEqual([...stdout.matchAll(/^\S+\((\d+),/gm)].map(([, line]) => lines[line - 2]?.[0]), lines.filter(([, isRight]) => !isRight).map(([code]) => code), stdout);
  game.write('art/it\'s new.png', solidPng([1, 2, 3, 255]));
  await until(() => types().includes('"/it\'s new.png": "texture"'));
});
