// The npm packages and the libraries, as a user gets them: installed from their tarballs, outside the checkout.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { launchBrowser, serveFolders, toPicture, watchedPage } from '../web/browser.mjs';
import { solidPng } from '../web/glb.mjs';
import { makeProject, until } from '../web/server.mjs';
import { checkout, copyFiles, filesBelow, shared, tempFolder } from '../web/workspace.mjs';
import { needs, runOn } from './targets.mjs';

const { version } = JSON.parse(fs.readFileSync(path.join(checkout, 'web/assets/package.json')));
const { devDependencies } = JSON.parse(fs.readFileSync(path.join(checkout, 'package.json')));
const env = { ...process.env, SMELT_PROGRAM: '', PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin` };
const built = (file) => path.join(checkout, 'build', file);

function install(project, ...names) {
  const tarballs = names.map((name) => built(`packages/${name}-${version}.tgz`));
  project.write('package.json', { private: true, type: 'module' });
  execFileSync('npm', ['install', '--no-audit', '--no-fund', '--ignore-scripts', '--prefer-offline', ...tarballs,
    ...['vite', 'three'].map((name) => `${name}@${devDependencies[name]}`)], { cwd: project.folder });
  return (...args) => execFileSync('npx', ['--no-install', ...args], { cwd: project.folder, env, encoding: 'utf8' });
}

async function newPage(t) {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  return watchedPage(browser, { viewport: { width: 800, height: 500 } });
}

const GAME = {
  'index.html': '<link rel="icon" href="data:,"><script type="module" src="/main.js"></script>',
  'vite.config.js': "import smelt from 'smelt-runtime/vite';\nexport default { plugins: [smelt()] };",
  'main.js': `import { openAssets } from 'smelt-runtime';
    import options from 'virtual:smelt';
    openAssets(options).then((assets) => setInterval(() => (document.title = assets.resolve('/tile.png').hash), 20));`,
  'art/tile.png': solidPng([200, 0, 0, 255]),
};

for (const [kind, targets, native] of [['the native package', ['wasm', 'linux-x64'], ['smelt-assets-linux-x64']], ['WebAssembly alone', ['wasm'], []]]) {
  test(`a new Vite project reloads and builds with ${kind}`, needs(...targets), async (t) => {
    const project = makeProject(GAME);
    const npx = install(project, 'smelt-assets', 'smelt-runtime', ...native);
    assert.equal(npx('smelt', '--version'), `smelt ${version}\n`);
    assert.equal(npx('node', '-e', "import('smelt-assets/program').then((m) => console.log(m.programCommand().length))"), native.length ? '1\n' : '2\n');

    const vite = spawn('node', ['node_modules/vite/bin/vite.js', '--host', '127.0.0.1', '--port', '0'], { cwd: project.folder, env });
    t.after(() => vite.kill());
    let printed = '';
    vite.stdout.on('data', (text) => (printed += text));
    const watched = await newPage(t);
    await watched.page.goto((await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(printed)))[0]);
    const before = await until(() => watched.page.title().catch(() => ''));
    const { loads } = watched;
    project.write('art/tile.png', solidPng([0, 200, 0, 255]));
    await until(async () => (await watched.page.title()) !== before);
    assert.deepEqual([watched.errors, watched.loads], [[], loads]);

    npx('vite', 'build');
    assert.deepEqual(project.json('dist/smelt/assets.manifest.json').assets.map(({ hash }) => hash), [await watched.page.title()]);
  });
}

test('the example page optimises a dropped model in a worker, to the bytes of the program', needs('wasm'), async (t) => {
  const project = makeProject({}, copyFiles(path.join(checkout, 'examples/drop'), tempFolder()));
  install(project, 'smelt-assets')('vite', 'build', '--base', './');
  const server = await serveFolders({ site: project.at('dist') });
  t.after(server.close);
  const { page, errors } = await newPage(t);
  await page.goto(`${server.url}site/index.html`);
  assert.equal(await page.evaluate(() => crossOriginIsolated), false);

  const rigs = path.join(shared, 'corpus/rigs/humanoid');
  const fbx = fs.existsSync(rigs) && filesBelow(rigs).find((file) => file.endsWith('.fbx'));
  for (const source of [path.join(checkout, 'examples/lighthouse/art/models/island.glb'), ...(fbx ? [path.join(rigs, fbx)] : [])]) {
    const alone = makeProject({ [path.basename(source)]: fs.readFileSync(source) });
    await page.setInputFiles('input', alone.at(path.basename(source)));
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText(`Download ${path.parse(source).name}`).click()]);
    toPicture(`,${(await page.screenshot()).toString('base64')}`, `example-drop-${path.extname(source).slice(1)}`);
    runOn('wasm', ['convert', alone.at(path.basename(source)), '--optimize', '-o', alone.at('out/a.glb')]);
    assert.ok(fs.readFileSync(await download.path()).equals(fs.readFileSync(alone.at('out/a.glb'))), source);
  }
  assert.deepEqual(errors, []);
});

test('the WebAssembly program is under 5 MB gzipped', needs('wasm'), () => {
  assert.ok(gzipSync(Buffer.concat(['smelt.mjs', 'smelt.wasm'].map((file) => fs.readFileSync(built(`wasm/bin/${file}`))))).length < 5e6);
});

test('the programs need only their systems', () => {
  for (const target of ['linux-x64', 'linux-arm64'].filter((name) => !needs(name).skip)) {
    for (const file of ['bin/smelt', 'lib/libsmelt.so']) {
      const text = execFileSync('readelf', ['--dynamic', '--version-info', built(`${target}/${file}`)], { encoding: 'utf8' });
      assert.deepEqual(text.match(/(?<=Shared library: \[).*(?=\])/g).filter((name) => !/^(lib(c|m|dl|rt|pthread)\.so|ld-linux)/.test(name)), []);
      assert.ok(text.match(/(?<=GLIBC_2\.)\d+/g).every((minor) => minor <= 28), target);
      assert.doesNotMatch(text, /RPATH|RUNPATH/);
    }
  }
  if (needs('windows-x64').skip) return;
  const text = execFileSync('x86_64-w64-mingw32-objdump', ['-p', built('windows-x64/bin/smelt.exe')], { encoding: 'utf8', maxBuffer: 1 << 28 });
  assert.deepEqual(text.match(/(?<=DLL Name: )\w+/g).filter((name) => !/^(kernel32|msvcrt|advapi32|bcrypt|crypt32|shell32|user32|ws2_32)$/i.test(name)), []);
});

test("a CMake project takes the library from smelt's git repository", { skip: !process.env.SMELT_FETCH_CONTENT }, () => {
  const project = makeProject({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.25)
      project(game CXX)
      include(FetchContent)
      FetchContent_Declare(smelt GIT_REPOSITORY file://${checkout} GIT_TAG ${execFileSync('git', ['rev-parse', 'HEAD'], { cwd: checkout })})
      FetchContent_MakeAvailable(smelt)
      add_executable(game ${checkout}/tests/library/encode.cpp)
      target_link_libraries(game PRIVATE smelt::pipeline)`,
  });
  execFileSync('cmake', ['-S', '.', '-B', 'build', '-G', 'Ninja'], { cwd: project.folder });
  execFileSync('cmake', ['--build', 'build'], { cwd: project.folder });
  execFileSync(project.at('build/game'), [path.join(checkout, 'examples/lighthouse/art/models/boat.glb'), project.at('boat.glb')]);
  assert.match(project.text('boat.glb'), /KHR_texture_basisu/);
});
