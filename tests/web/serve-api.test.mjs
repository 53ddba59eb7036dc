// The routes under /api, and who may use them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import net from 'node:net';
import test from 'node:test';
import zlib from 'node:zlib';
import { ballGlb, seeded } from './art.mjs';
import { solidPng } from './glb.mjs';
import { makeProject, request, served, until, whilePaused } from './server.mjs';
import { filesBelow, trySmelt } from './workspace.mjs';

const PNG = solidPng([200, 40, 40, 255], 8);
const ID = '00000000-0000-4000-8000-000000000001';
const readMeta = (server, name, headers) => server.get(`/api/read-meta?path=${encodeURIComponent(name)}`, headers);
const outcomeOf = (answer) => [answer.status, answer.json()];

test('reimport answers by what converted, was skipped and failed', async (t) => {
  const { server } = await served(t, { 'a/rock.png': PNG, 'a/b/ball.glb': ballGlb(), 'a/song.m4a': 'RIFF', 'ab/bad.png': 'no', 'ui.atlas.json': { members: ['a/*.png'] } });
  const events = await server.events();
  const reimport = async (body) => outcomeOf(await server.post('/api/reimport', body));
  assert.deepEqual((await server.get('/api/reimport-types')).json(), { types: ['texture', 'model', 'atlas', 'audio', 'font', 'environment', 'script'] });
  assert.deepEqual(await reimport({ path: '/a/rock.png' }), [200, { ok: true, converted: 1, skipped: 0, errors: [] }]);
  assert.deepEqual((await until(() => events.named('invalidate-assets')[0])).items, [{ path: '/a/rock.png', type: 'texture' }]);
  assert.deepEqual(await reimport({ path: '/a/song.m4a' }), [200, { ok: true, converted: 0, skipped: 1, errors: [] }]);
  assert.deepEqual(await reimport({ path: 'a\\', recursive: true }), [200, { ok: true, converted: 2, skipped: 1, errors: [] }]);

  const [status, failed] = await reimport({ path: '/ab/bad.png' });
  assert.deepEqual([status, failed.ok, failed.converted], [500, false, 0]);
  assert.match(failed.errors[0], /^\/ab\/bad\.png: \w/);
  const [partial, all] = await reimport({ path: '/', recursive: true });
  assert.deepEqual([partial, all.ok, all.converted, all.errors], [200, true, 3, failed.errors]);
  for (const path of ['/a', '/missing.png']) {
    assert.deepEqual(await reimport({ path }), [404, { ok: false, converted: 0, skipped: 0, errors: [], error: `no asset matches ${path}` }]);
  }
  for (const body of ['', '[]', '{', { path: 3 }, { path: '' }]) assert.equal((await reimport(body))[0], 400);
});

test('reimport writes cache blocks and editable parts, and again changes nothing', async (t) => {
  const { project, server } = await served(t, {
    'rock.png': PNG, 'rock.png.meta.json': { note: 'mine', id: ID }, 'ball.glb': ballGlb({ texture: solidPng([1, 2, 3, 255]), clip: true }), 'ui.atlas.json': { members: ['rock.png'], shipMembers: true },
  });
  await server.post('/api/reimport', { path: '/', recursive: true });
  const { hash, textureCache: { variantBytes } } = await server.entry('/rock.png');
  const figures = { hash, variants: ['webp'], width: 8, height: 8, srcWidth: 8, srcHeight: 8, mipLevels: 1 };
  assert.deepEqual(project.json('rock.png.meta.json'), { note: 'mine', id: ID, version: 2, textureCache: figures });
  assert.deepEqual(Object.keys(project.json('rock.png.meta.json')).slice(0, 2), ['note', 'id']);
  assert.deepEqual((await readMeta(server, '/rock.png')).json().textureCache, { ...figures, variantBytes });

  const model = (await readMeta(server, '/ball.glb')).json();
  assert.deepEqual([model.modelCache.triCounts, model.rig.clips], [(await server.entry('/ball.glb')).modelCache.triCounts, ['slide']]);
  assert.deepEqual(model.generated.materials, ['/materials/ball.glb/Paint.mat.json']);
  assert.equal(project.json('ball.glb.meta.json').modelCache.triCounts, undefined);
  assert.equal(Object.keys(project.json('ui.atlas.json.meta.json').atlasCache.frames).length, 1);

  await server.post('/api/reimport', { path: '/', recursive: true });
  const stamps = () => filesBelow(project.folder).map((file) => [file, fs.statSync(project.at(file)).mtimeMs]);
  const before = stamps();
  await server.post('/api/reimport', { path: '/', recursive: true });
  assert.deepEqual(stamps(), before);
});

test('an asset over its budget has not failed', async (t) => {
  const { server } = await served(t, { 'rock.png': PNG, 'smelt.json': { budgets: [{ maxBytes: 1, maxTotalBytes: 1 }] } });
  assert.deepEqual(outcomeOf(await server.post('/api/reimport', { path: '/rock.png' })), [200, { ok: true, converted: 1, skipped: 0, errors: [] }]);
  assert.deepEqual((await server.get('/.smelt/project')).json().messages.map(({ severity }) => severity), ['warning', 'warning']);
});

test('write-meta takes effect and keeps the GUID; rescan-assets sees a new file', async (t) => {
  const { project, server } = await served(t, { 'rock.png': PNG, 'rock.png.meta.json': `\ufeff{ "id": "${ID}" }\r\n`, 'own.scene.json': { id: ID.replace('1', '2') } });
  assert.deepEqual(outcomeOf(await readMeta(server, '/own.scene.json')), [200, {}]);
  assert.deepEqual(outcomeOf(await server.post('/api/write-meta', { path: '/rock.png', meta: { texture: { format: 'png' } } })), [200, { ok: true }]);
  assert.deepEqual(project.json('rock.png.meta.json'), { id: ID, version: 2, texture: { format: 'png' } });
  assert.equal((await server.get('/rock.png~png.png')).status, 200);
  project.write('rock.png.meta.json', '{ "id": ');
  await server.manifest();
  await server.post('/api/write-meta', { path: '/rock.png', meta: {} });
  assert.equal(project.json('rock.png.meta.json').id, ID);
  project.write('new.png', PNG);
  for (const method of ['GET', 'POST']) assert.ok((await request(server.url, '/api/rescan-assets', { method })).json().assets.some((entry) => entry.path === '/new.png'));
  assert.equal((await server.get('/api/read-meta')).status, 400);
  assert.equal((await readMeta(server, '/missing.png')).status, 404);
  assert.equal((await server.get('/api/write-meta')).status, 405);
});

test('any sidecar that is written reads back the same, and commits no local figure', async (t) => {
  const { project, server } = await served(t, { 'ball.glb': ballGlb({ rings: 3 }) });
  const random = seeded(1);
  const some = (keys, make) => Object.fromEntries(keys.filter(() => random() < 0.6).map((key) => [key, make(key)]));
  const value = (depth) => [null, 1.5, -7, 'é"\n<', [], [{ b: 1, a: [2] }], {}][Math.floor(random() * (depth ? 10 : 7))] ?? (depth ? some(['z', 'a', '~/'], () => value(depth - 1)) : null);
  for (let round = 0; round < 60; round++) {
    const meta = { version: 2, id: ID, ...some(['mine', 'yours'], () => value(2)), ...some(['modelCache', 'textureCache'], () => ({ width: 1, ...some(['hash', 'lodBytes', 'variantBytes'], () => value(1)) })) };
    assert.equal((await server.post('/api/write-meta', { path: '/ball.glb', meta })).status, 200);
    assert.deepEqual((await readMeta(server, '/ball.glb')).json(), meta);
    const { modelCache = {}, textureCache = {} } = project.json('ball.glb.meta.json');
    assert.ok(!('lodBytes' in modelCache || 'hash' in modelCache || 'variantBytes' in textureCache));
    assert.notEqual(fs.existsSync(project.at('ball.glb.meta.local.json')) && project.text('ball.glb.meta.local.json').trim(), '{}');
  }
});

test('invalid settings are refused, and the file stays as it was', async (t) => {
  const { project, server } = await served(t, {
    'rock.png': PNG, 'other.png': PNG, 'other.png.meta.json': { id: ID }, 'later.png': PNG, 'later.png.meta.json': { version: 3 }, 'ui.atlas.json': { members: [] },
  });
  const contents = () => filesBelow(project.folder).map((file) => [file, project.text(file)]);
  const before = contents();
  const refused = [
    [{ texture: { maxSize: 'huge' } }, /rock\.png\.meta\.json: "texture\.maxSize" is "huge"/], [{ texture: { format: 'jpeg' } }, /one of ktx2-uastc/],
    [{ model: { lodCount: 99 } }, /up to 16/], [{ type: '4d' }, /"type"/], [{ id: 'rock' }, /GUID/], [{ id: ID }, /GUID of \/other\.png/], [{ version: 3 }, /version 3/],
    [{ spriteMode: 'multiple', sprites: [{ name: 'a' }] }, /rect/], [[], /object/], [null, /object/],
  ];
  for (const [meta, reason] of refused) {
    const answer = await server.post('/api/write-meta', { path: '/rock.png', meta });
    assert.equal(answer.status, 400, JSON.stringify(meta));
    assert.match(answer.json().error, reason);
  }
  assert.equal((await server.post('/api/write-meta', { path: '/later.png', meta: {} })).status, 400);
  assert.equal((await server.post('/api/write-meta', { path: '/rock.png.meta.json', meta: {} })).status, 404);
  assert.equal((await server.post('/api/write-meta', `{"path":"/rock.png","meta":${'{"a":'.repeat(1e5)}1${'}'.repeat(1e5)}}`)).status, 400);
  assert.equal((await server.post('/.smelt/settings', { path: '/ui.atlas.json', patch: { padding: -1 } })).status, 400);
  assert.deepEqual(contents(), before);
});

test('no path or link reaches outside the project', async (t) => {
  const outside = makeProject({ 'secret.json': { secret: 'hidden' }, 'secret.txt': '"hidden', 'secret.png': PNG });
  const { project, server } = await served(t, { 'smelt.json': { source: 'art' }, 'private.txt': 'hidden', 'art/.env': 'hidden', 'art/rock.png': PNG, 'art/ball.glb': ballGlb() });
  await whilePaused(server.pid, () => {
    fs.rmSync(project.at('art/rock.png.meta.json'));
    for (const [name, target] of [['link.json', 'secret.json'], ['folder', '.'], ['materials', '.'], ['rock.png.meta.json', 'secret.txt']]) {
      fs.symlinkSync(outside.at(target), project.at(`art/${name}`));
    }
  });
  const escapes = ['/../private.txt', '/a/../../private.txt', '..\\private.txt', '/link.json', '/folder/secret.png', '/rock.png'];
  const answers = [];
  for (const path of escapes) {
    answers.push(await readMeta(server, path), await server.post('/api/write-meta', { path, meta: {} }));
    assert.deepEqual(answers.slice(-2).map(({ status }) => status), [403, 403], path);
  }
  for (const target of [...escapes.slice(0, -1), '/%2e%2e/private.txt', '/..%2fprivate.txt', '/.env', '/.smelt/hashes', `/${outside.at('secret.json')}`, '/link.json%00.png', '/.smelt/pixels?path=/ball.glb&file=/../../../../art/rock.png']) {
    answers.push(await server.get(target));
    assert.ok(answers.at(-1).status >= 400, target);
  }
  answers.push(await server.post('/api/reimport', { path: '/ball.glb' }), await server.get('/.smelt/project'));
  assert.match(answers.at(-2).json().errors[0], /link takes out of the project/);
  for (const answer of answers) assert.doesNotMatch(String(answer.bytes), /hidden/);
  assert.deepEqual(filesBelow(outside.folder), ['secret.json', 'secret.png', 'secret.txt']);
});

test('another site can neither read nor write, unless it is named', async (t) => {
  const { project, server } = await served(t, { 'rock.png': PNG, 'page.html': '<script></script>' }, '--allow-origin', 'http://localhost:3000');
  const { host, port } = new URL(server.url);
  const sidecar = project.text('rock.png.meta.json');
  const write = (headers) => server.post('/api/write-meta', { path: '/rock.png', meta: { type: 'ui' } }, headers);
  const foreign = [
    { host: `game.example:${port}` }, { host: 'localhost.game.example' }, { host: '127.0.0.1.game.example' }, { origin: 'https://game.example' }, { origin: 'null' },
    { origin: 'http://127.0.0.1:1' }, { origin: `http://${host}.game.example` }, { 'sec-fetch-site': 'cross-site' },
  ];
  for (const headers of foreign) {
    for (const answer of [await write(headers), await server.get('/assets.manifest.json', headers), await server.get('/api/events', headers)]) {
      assert.deepEqual([answer.status, answer.headers['access-control-allow-origin']], [403, undefined], JSON.stringify(headers));
    }
  }
  assert.equal(project.text('rock.png.meta.json'), sidecar);
  assert.match((await server.get('/page.html')).headers['content-security-policy'], /^sandbox;/);

  for (const headers of [{ origin: `http://${host}` }, { host: `localhost:${port}` }, { host: `[::1]:${port}` }]) assert.equal((await write(headers)).status, 200);
  const origin = 'http://localhost:3000';
  for (const answer of [await write({ origin }), await request(server.url, '/api/write-meta', { method: 'OPTIONS', headers: { origin } })]) {
    assert.deepEqual([answer.status < 300, answer.headers['access-control-allow-origin']], [true, origin]);
  }
});

test('a body is never taken for a second request', async (t) => {
  const { server } = await served(t, {});
  const socket = net.connect(new URL(server.url).port, '127.0.0.1').on('error', () => {});
  const inner = 'GET /api/reimport-types HTTP/1.1\r\nHost: localhost\r\n\r\n';
  socket.write(`PUT / HTTP/1.1\r\nHost: localhost\r\nOrigin: null\r\nContent-Length: ${inner.length}\r\n\r\n`);
  let received = '';
  socket.on('data', (data) => (received += data)).once('data', () => socket.write(inner));
  await new Promise((resolve) => socket.on('close', resolve));
  assert.deepEqual(received.match(/HTTP\/1\.1 \d+/g), ['HTTP/1.1 403']);
});

test('a body past the limit is refused, however it is sent', async (t) => {
  const { project, server } = await served(t, { 'rock.png': PNG });
  const sidecar = project.text('rock.png.meta.json');
  const body = Buffer.from(JSON.stringify({ path: '/rock.png', meta: { notes: 'x'.repeat(4 << 20) } }));
  for (const [bytes, headers] of [[body, {}], [body, { 'transfer-encoding': 'chunked' }], [zlib.gzipSync(body), { 'content-encoding': 'gzip' }]]) {
    assert.equal((await request(server.url, '/api/write-meta', { method: 'POST', headers, body: bytes })).status, 413, JSON.stringify(headers));
  }
  assert.equal(project.text('rock.png.meta.json'), sidecar);
});

test('any address but loopback needs a token, which every request must then bring', async (t) => {
  for (const flags of [['--host', '0.0.0.0'], ['--host', '::'], ['--token', 'short']]) {
    const { status, codes } = trySmelt('serve', makeProject().folder, '--port', '0', ...flags);
    assert.deepEqual([status, codes], [2, ['usage.token']]);
  }
  const token = 'a-long-enough-token';
  const { server } = await served(t, { 'rock.png': PNG }, '--token', token);
  for (const target of ['/', '/rock.png~webp.webp', '/api/events', '/?token=wrong', '/?token=']) assert.equal((await server.get(target)).status, 401);
  const [cookie] = (await server.get(`/?token=${token}`)).headers['set-cookie'];
  for (const headers of [{ cookie: `a=b; ${cookie.split(';')[0]}` }, { authorization: `Bearer ${token}`, host: 'studio.example' }]) {
    assert.equal((await readMeta(server, '/rock.png', headers)).status, 200);
    assert.equal((await readMeta(server, '/rock.png', { ...headers, origin: 'https://game.example' })).status, 403);
  }
});
