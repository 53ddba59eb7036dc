// What `smelt serve` and `smelt build --watch` do for files, saves and events.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ballGlb, grainyPng } from './art.mjs';
import { solidPng } from './glb.mjs';
import { escapePath, makeProject, served, startServer, startSmelt, until, whilePaused } from './server.mjs';
import { checkout, copyFiles, filesBelow, program, smelt, tempFolder, trySmelt } from './workspace.mjs';

const [RED, GREEN, BLUE] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map((color) => solidPng(color, 8));
const ROCK = '/rock.png~webp.webp';

/** What a build of those files ships, by path. */
function shipped(files) {
  const project = makeProject(files);
  smelt('build', project.folder);
  return Object.fromEntries(filesBelow(project.at('dist')).map((file) => [`/${file}`, fs.readFileSync(project.at(`dist/${file}`))]));
}

/** Flags for a remote cache that has nothing, and takes `delay()` to say so. That paces a build, however fast the machine. */
async function slowRemote(t, delay) {
  const remote = http.createServer((request, response) => delay().then(() => response.writeHead(404).end())).listen(0, '127.0.0.1');
  await once(remote, 'listening');
  t.after(() => remote.close().closeAllConnections());
  return ['--remote-cache', `http://127.0.0.1:${remote.address().port}/`, '--remote-cache-mode', 'read-only', '-j', '1'];
}

test('every URL of a build is served with the same bytes, and its hash as ETag', async (t) => {
  const files = {
    'rock.png': RED, 'ball.glb': ballGlb({ texture: GREEN }), 'empty.txt': '', 'ui.atlas.json': { members: ['*.png'], shipMembers: true },
    'Mé tal/50% #1? a+b.PNG': BLUE, 'api/x.json': '{}', '石/<img src=x onerror=alert(1)>.png': GREEN,
  };
  const { project, server } = await served(t, files);
  const { assets } = await server.manifest();
  for (const [file, bytes] of Object.entries(shipped(files))) {
    const answer = await server.get(escapePath(file), { 'accept-encoding': 'br, gzip' });
    assert.deepEqual([answer.status, answer.headers['cache-control'], answer.bytes], [200, 'no-cache', bytes], file);
    const entry = assets.find((each) => each.files?.includes(file));
    if (entry) assert.equal(answer.headers.etag, `"${entry.hash}"`);
    const again = await server.get(escapePath(file), { 'if-none-match': answer.headers.etag });
    assert.deepEqual([again.status, again.bytes.length], [304, 0], file);
  }
  assert.equal((await server.get(ROCK)).headers['content-type'], 'image/webp');
  for (const file of ['/rock.png', '/rock.png.meta.json', '/rock.png~png.png', '/nothing']) assert.equal((await server.get(file)).status, 404, file);
  assert.ok(!fs.existsSync(project.at('dist')));
  assert.equal(await server.stop(), 0);
});

test('the transcoders are built in', async (t) => {
  const { server } = await served(t, {});
  for (const [url, folder] of [['/basis/basis_transcoder', 'three/examples/jsm/libs/basis'], ['/pixi-ktx/libktx', 'pixi.js/transcoders/ktx']]) {
    for (const [extension, type] of [['.js', 'text/javascript'], ['.wasm', 'application/wasm']]) {
      const answer = await server.get(url + extension);
      assert.equal(answer.headers['content-type'], type);
      assert.ok(answer.bytes.equals(fs.readFileSync(path.join(checkout, 'node_modules', folder, path.basename(url) + extension))));
    }
  }
});

test('a range is served if it lies within the file', async (t) => {
  const { server } = await served(t, { 'song.m4a': '0123456789' });
  const part = async (range) => {
    const answer = await server.get('/song.m4a', { range: `bytes=${range}` });
    return [answer.status, String(answer.bytes), answer.headers['content-range']];
  };
  assert.deepEqual(await part('2-4'), [206, '234', 'bytes 2-4/10']);
  assert.deepEqual(await part('7-999999'), [206, '789', 'bytes 7-9/10']);
  assert.deepEqual(await part('-2'), [206, '89', 'bytes 8-9/10']);
  assert.deepEqual(await part('10-'), [416, '', 'bytes */10']);
  assert.deepEqual(await part('0-1,3-4'), [200, '0123456789', undefined]);
});

test('a request straight after a save gets the new bytes', async (t) => {
  const { project, server } = await served(t, { 'rock.png': RED });
  project.write('rock.png', GREEN);
  assert.deepEqual((await server.get(ROCK)).bytes, shipped({ 'rock.png': GREEN })[ROCK]);
  project.write('new/rock.png', BLUE);
  assert.deepEqual((await server.get(`/new${ROCK}`)).bytes, shipped({ 'rock.png': BLUE })[ROCK]);
});

test('during a long first build, what is asked for is baked first, as the whole build bakes it', async (t) => {
  const wanted = { 'z/rock.png': grainyPng(32, 0), 'z/ball.glb': ballGlb({ texture: 'rock.png' }) };
  const expected = shipped(wanted);
  const slow = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`a/${i}.png`, grainyPng(4, i)]));
  let pace = 400;
  const server = await startServer(makeProject({ ...wanted, ...slow }), ...(await slowRemote(t, () => sleep(pace))));
  t.after(server.stop);
  for (const file of ['/z/rock.png~png.png', '/z/ball.glb.processed.glb']) assert.deepEqual((await server.get(file)).bytes, expected[file]);
  assert.equal(server.reports.length, 1, 'the build is still running');
  pace = 0;
  const { baked } = await until(() => server.reports[1]);
  assert.ok(baked.some((asset) => asset.path === '/z/rock.png'), 'what went first counts as baked');
});

test('a save rebakes what it affects and nothing else, however the editor writes it', async (t) => {
  const { project, server } = await served(t, { 'rock.png': RED, 'other.png': BLUE, 'ball.glb': ballGlb({ texture: 'rock.png' }) });
  const events = await server.events();
  const saves = {
    'in place': (bytes) => fs.writeFileSync(project.at('rock.png'), bytes),
    'by renaming a temporary file': (bytes) => {
      fs.writeFileSync(project.at('rock.png.tmp'), bytes);
      fs.renameSync(project.at('rock.png.tmp'), project.at('rock.png'));
    },
    'by renaming the old file away': (bytes) => {
      fs.renameSync(project.at('rock.png'), project.at('rock.png~'));
      fs.writeFileSync(project.at('rock.png'), bytes);
    },
  };
  for (const [index, [how, save]] of Object.entries(saves).entries()) {
    events.events.length = 0;
    await whilePaused(server.pid, () => save(grainyPng(8, index)));
    await until(() => events.named('built').some(({ baked }) => baked.length), how);
    assert.deepEqual(events.named('built').flatMap(({ baked }) => baked), ['/rock.png'], how);
    const [{ items, entries, removed }] = events.named('invalidate-assets');
    assert.deepEqual(items, [{ path: '/rock.png', type: 'texture' }, { path: '/ball.glb', type: 'model' }], how);
    assert.deepEqual([entries, removed], [[await server.entry('/rock.png')], []]);
    assert.ok(events.named('progress').length > 0);
  }
});

test('the watcher follows new and moved folders, deletions, sidecars, hooks and smelt.json', async (t) => {
  const config = { source: 'art', postprocessors: { tint: { file: 'hooks/tint.lua' } }, defaults: [{ match: '*.glb', postprocessor: 'tint' }] };
  const { project, server } = await served(t, { 'smelt.json': config, 'art/ball.glb': ballGlb(), 'hooks/tint.lua': '' });
  const events = await server.events();
  const expect = async (name, change) => {
    events.events.length = 0;
    await whilePaused(server.pid, change);
    await until(() => events.invalidated().includes(name), `${name} after ${change}`);
  };
  await expect('/a/b/c.png', () => project.write('art/a/b/c.png', RED));
  await expect('/moved/b/c.png', () => fs.renameSync(project.at('art/a'), project.at('art/moved')));
  await expect('/moved/b/c.png', () => project.write('art/moved/b/c.png', GREEN));
  await expect('/moved/b/c.png#default', () => project.write('art/moved/b/c.png.meta.json', { type: 'ui' }));
  await expect('/moved/b/c.png', () => fs.rmSync(project.at('art/moved'), { recursive: true }));
  assert.ok(events.named('invalidate-assets')[0].removed.includes('/moved/b/c.png'));
  await expect('/ball.glb', () => project.write('hooks/tint.lua', 'function fixupMesh(mesh) mesh.material.roughness = 0.25 end'));
  await expect('/ball.glb', () => project.write('smelt.json', { source: 'art', defaults: [{ match: '**', model: { lodCount: 2 } }] }));
});

test('a broken source shows its error, and the last good version stays live until it is mended', async (t) => {
  const ball = ballGlb();
  const { project, server } = await served(t, { 'rock.png': RED, 'ball.glb': ball });
  const events = await server.events();
  const failing = (stream) => stream.named('errors').at(-1)?.errors.map((error) => error.path).join();
  const files = [ROCK, '/ball.glb.processed.glb', '/assets.manifest.json'];
  const fetchAll = () => Promise.all(files.map(async (file) => (await server.get(file)).bytes));
  const good = await fetchAll();

  project.write('rock.png', RED.subarray(0, 40));
  project.write('ball.glb', ball.subarray(0, 900));
  await until(() => failing(events) === '/ball.glb,/rock.png');
  assert.deepEqual(await fetchAll(), good);
  assert.deepEqual(events.invalidated(), []);
  const late = await server.events();
  await until(() => failing(late) === '/ball.glb,/rock.png');

  project.write('never.png', 'not an image');
  const never = await server.get('/never.png~webp.webp');
  assert.equal(never.status, 500);
  assert.match(never.json().error, /image\.unknown-format.*never\.png/);
  fs.rmSync(project.at('never.png'));

  project.write('smelt.json', '{ "defaults": [');
  await until(() => failing(events) === '/smelt.json');
  assert.deepEqual(await fetchAll(), good);
  fs.rmSync(project.at('smelt.json'));
  project.write('rock.png', GREEN);
  project.write('ball.glb', ball);
  await until(() => failing(events) === '');
  assert.deepEqual(events.invalidated(), ['/rock.png']);
});

test('its own log, kept in the project, sets off no build', async (t) => {
  const project = makeProject({ 'rock.png': RED });
  const log = fs.openSync(project.at('nohup.out'), 'w');
  const child = spawn(program, ['build', project.folder, '--watch'], { stdio: ['ignore', log, log] });
  const ended = once(child, 'exit');
  t.after(() => (child.kill(), ended));
  await until(() => project.text('nohup.out').includes('rock.png'));
  await sleep(1500);
  assert.equal(project.text('nohup.out').match(/^build:/gm).length, 1, project.text('nohup.out'));
});

const deleteCache = (project, server) => whilePaused(server.pid, () => fs.rmSync(project.at('.smelt'), { recursive: true }));

test('serving goes on when the cache is deleted', async (t) => {
  const { project, server } = await served(t, { 'rock.png': RED });
  const { bytes } = await server.get(ROCK);
  await deleteCache(project, server);
  assert.deepEqual((await server.get(ROCK)).bytes, bytes);
  await deleteCache(project, server);
  assert.equal((await server.get('/.smelt/thumbnail?path=/rock.png')).status, 200);
});

test('a build that loses its cache in the middle of a write runs again, and fails nothing', async (t) => {
  const files = Object.fromEntries(Array.from({ length: 24 }, (_, i) => [`${i}.m4a`, Buffer.alloc(1 << 20, i)]));
  const isWriting = (project) => spawnSync('find', [project.at('.smelt/serve'), '-name', '.smelt-tmp-*'], { encoding: 'utf8' }).stdout !== '';
  // A pause may miss every write of a build, and then it takes another project.
  await until(async () => {
    const project = makeProject(files);
    const server = await startServer(project, '-j', '1');
    t.after(server.stop);
    let caught = false;
    while (!caught && !server.reports[1]) {
      caught = await whilePaused(server.pid, () => isWriting(project) && (fs.rmSync(project.at('.smelt'), { recursive: true }), true));
      await sleep(1);
    }
    const { failed, messages } = await until(() => server.reports[1]);
    assert.deepEqual([failed, messages], [0, []]);
    for (const [name, bytes] of Object.entries(files)) assert.ok(bytes.equals((await server.get(`/${name}`)).bytes), name);
    await server.stop();
    fs.rmSync(project.folder, { recursive: true });
    return caught;
  }, 'a pause in the middle of a write');
});

test('with 20 streams open, 50 clients that fetch and reimport get whole files, and each version is baked once', async (t) => {
  const versions = [0, 1, 2, 3].map((seed) => grainyPng(256, seed));
  const asWebp = { 'rock.png.meta.json': { texture: { format: 'webp' } } };
  const wholes = versions.map((png) => shipped({ 'rock.png': png, ...asWebp })[ROCK]);
  const { project, server } = await served(t, { 'rock.png': versions[0], ...asWebp });
  const streams = await Promise.all(Array.from({ length: 20 }, server.events));
  const tags = new Map();
  let [saving, seen] = [true, 0];
  const client = async () => {
    for (let last = false; !last;) {
      last = !saving;
      const [file, reimport] = await Promise.all([server.get(ROCK), server.post('/api/reimport', { path: '/rock.png' })]);
      const version = wholes.findIndex((whole) => whole.equals(file.bytes));
      assert.ok(version >= (last ? 3 : 0), 'a whole file');
      assert.equal(tags.get(file.headers.etag) ?? version, version, 'one content for an ETag');
      assert.deepEqual(reimport.json(), { ok: true, converted: 1, skipped: 0, errors: [] });
      tags.set(file.headers.etag, version);
      seen = Math.max(seen, version);
    }
  };
  const bakesHeard = (stream) => stream.named('built').flatMap(({ baked }) => baked);
  const save = async () => {
    for (const version of [1, 2, 3]) {
      project.write('rock.png', versions[version]);
      await until(() => seen === version && bakesHeard(streams[0]).length >= version);
    }
    saving = false;
  };
  await Promise.all([save(), ...Array.from({ length: 50 }, client)]);
  await until(() => streams.every((stream) => bakesHeard(stream).length >= 3));
  for (const stream of streams) assert.deepEqual(bakesHeard(stream), ['/rock.png', '/rock.png', '/rock.png']);
  await server.stop();
  assert.equal(server.reports.reduce((total, { built = 0 }) => total + built, 0), 4);
});

test('streams past the limit are refused, and other requests still work', async (t) => {
  const { server } = await served(t, { 'rock.png': RED });
  const streams = await Promise.all(Array.from({ length: 130 }, server.events));
  assert.equal(streams.filter(({ status }) => status === 503).length, 2);
  assert.equal((await server.get(ROCK)).status, 200);
  for (const stream of streams) stream.close();
  await until(async () => (await server.events()).status === 200);
});

test('a port in use, a missing folder and a broken smelt.json end it at once', async (t) => {
  const { project, server } = await served(t, {});
  const outcomeOf = (...args) => {
    const { status, codes } = trySmelt(...args);
    return [status, ...codes];
  };
  assert.deepEqual(outcomeOf('serve', project.folder, '--port', new URL(server.url).port), [1, 'serve.address']);
  assert.deepEqual(outcomeOf('serve', project.at('missing'), '--port', '0'), [1, 'project.missing']);
  assert.deepEqual(outcomeOf('build', makeProject({ 'smelt.json': '{' }).folder, '--watch'), [1, 'json.syntax']);
});

test('build --watch keeps the output folder as a build would leave it', async (t) => {
  const project = makeProject({}, copyFiles(path.join(checkout, 'examples/coins/art'), tempFolder()));
  const watching = startSmelt('build', project.folder, '--watch');
  t.after(watching.stop);
  // A save whose bakes take long is told of in several reports.
  const reportsUpTo = async (change, isLast) => {
    const count = watching.reports.length;
    change();
    await until(() => watching.reports.slice(count).some(isLast));
    return watching.reports.slice(count);
  };
  const bakedIn = ({ baked = [] }) => baked.map((asset) => asset.path);
  assert.equal((await until(() => watching.reports[0])).built, 7);
  const saved = await reportsUpTo(() => project.write('sprites/ruby.png', RED), (report) => bakedIn(report).includes('/treasure.atlas.json'));
  assert.deepEqual(saved.flatMap(bakedIn).sort(), ['/sprites/ruby.png', '/treasure.atlas.json']);
  await reportsUpTo(() => project.write('sky.png', 'half'), ({ failed }) => failed === 1);
  await reportsUpTo(() => fs.rmSync(project.at('sky.png')), ({ removed }) => removed > 0);
  assert.equal(await watching.stop(), 0);
  const { built, removed } = smelt('build', project.folder);
  assert.deepEqual([built, removed], [0, 0]);
});
