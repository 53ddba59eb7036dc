// What differs between systems. `scripts/test --platforms` runs this on the program of each target too.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { solidPng } from './glb.mjs';
import { escapePath, makeProject, openEvents, request } from './server.mjs';
import { build, freshCheckout, shippedBy } from './team.mjs';
import { filesBelow, program, smelt, trySmelt, until } from './workspace.mjs';

const triangle = (name, x = 0) => `o ${name}\nv ${x} 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n`;
const RED = solidPng([200, 0, 0, 255]);
const GREEN = solidPng([0, 200, 0, 255]);
const pathsIn = (project) => project.json('dist/assets.manifest.json').assets.map((asset) => asset.path);

/** `stop` presses Ctrl-C, and resolves to the exit status. */
function start(t, ...args) {
  const child = spawn(program, [...args, '--json'], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => child.kill('SIGKILL'));
  const closed = once(child, 'exit');
  const reports = [];
  createInterface(child.stdout).on('line', (line) => reports.push(JSON.parse(line)));
  return { reports, stop: async () => (child.kill('SIGINT'), (await closed)[0]) };
}

test('names in any script, in a path of over 260 characters, build and print as they are', () => {
  const name = `${'ディレクトリ Ünï/'.repeat(24)}🌲 дерево.png`;
  const project = makeProject({ [name]: RED });
  assert.equal(smelt('build', project.folder).built, 1);
  assert.deepEqual(pathsIn(project), [`/${name}`]);
  assert.equal(smelt('build', project.folder).built, 0);
  const { stderr, status } = spawnSync(program, ['probe', '樹 木.glb'], { cwd: project.folder, encoding: 'utf8' });
  assert.deepEqual([status, stderr], [1, 'error[file.missing]: 樹 木.glb: cannot read: No such file or directory\n']);
});

test('smelt expands globs itself, in any letter case', () => {
  const project = makeProject({ 'a.obj': triangle('a'), 'x/y/B.OBJ': triangle('b'), '.old/c.obj': triangle('c'), '[d].obj': triangle('d') });
  smelt('convert', project.at('**/?.obj'), '-o', `${project.at('all')}/`);
  assert.deepEqual(filesBelow(project.at('all')), ['B.glb', 'a.glb']);
  assert.ok(smelt('probe', project.at('[d].obj')).ok);
  assert.ok(smelt('probe', project.at('x/*/*')).ok);
  assert.equal(trySmelt('probe', project.at('*.obj')).status, 2);
  assert.deepEqual(trySmelt('convert', project.at('*.fbx')).codes, ['file.missing']);
});

test('parts get file names that every system allows, and that differ by more than case', () => {
  const project = makeProject({ 'a.obj': ['CON', 'nul.001', 'a:b?', 'Rock', 'rock'].map(triangle).join('') });
  smelt('convert', project.at('a.obj'), '--split', project.at('parts'));
  assert.deepEqual(filesBelow(project.at('parts')), ['CON_.glb', 'Rock.glb', 'a_b_.glb', 'nul_.001.glb', 'rock_2.glb']);
});

test('a source that is renamed to another letter case ships under the new name', () => {
  const project = makeProject({ 'Tiles/Grass.png': RED, 'Sand.png': GREEN });
  smelt('build', project.folder);
  fs.renameSync(project.at('Tiles'), project.at('tiles'));
  fs.renameSync(project.at('Sand.png'), project.at('sand.png'));
  smelt('build', project.folder);
  const listed = project.json('dist/assets.manifest.json').assets.flatMap((asset) => asset.files.map((file) => file.slice(1)));
  assert.deepEqual(pathsIn(project), ['/sand.png', '/tiles/Grass.png']);
  assert.deepEqual(filesBelow(project.at('dist')), ['assets.manifest.json', ...listed]);
});

test('a watch builds each save, new folder and removal, and Ctrl-C ends it', async (t) => {
  const project = makeProject({ 'a.png': RED });
  const watch = start(t, 'build', project.folder, '--watch');
  await until(() => watch.reports.length);
  const hash = () => project.json('dist/assets.manifest.json').assets[0].hash;
  const before = hash();
  fs.writeFileSync(project.at('a.png'), GREEN);
  await until(() => hash() !== before);
  project.write('new/deep/b.png', RED);
  await until(() => pathsIn(project).length === 2);
  fs.rmSync(project.at('a.png'));
  await until(() => pathsIn(project).join() === '/new/deep/b.png');
  assert.equal(await watch.stop(), 0);
});

test('a server gives files, ranges and the inspector, tells of a save, and keeps its port', async (t) => {
  const project = makeProject({ '草.png': RED });
  const server = start(t, 'serve', project.folder, '--port', '0');
  const { url } = await until(() => server.reports[0]);
  const file = escapePath((await request(url, '/api/rescan-assets', { method: 'POST' })).json().assets[0].files[0]);
  const whole = await request(url, file);
  const part = await request(url, file, { headers: { range: 'bytes=2-5' } });
  assert.deepEqual([whole.status, part.status, part.bytes], [200, 206, whole.bytes.subarray(2, 6)]);
  assert.equal((await request(url, file, { headers: { 'if-none-match': whole.headers.etag } })).status, 304);
  assert.equal((await request(url, '/.smelt/inspector.js')).status, 200);

  const events = await openEvents(url);
  t.after(events.close);
  project.write('草.png', GREEN);
  await until(() => events.named('invalidate-assets').length);
  assert.notDeepEqual((await request(url, file)).bytes, whole.bytes);
  assert.deepEqual(trySmelt('serve', project.folder, '--port', new URL(url).port).codes, ['serve.address']);
  assert.equal(await server.stop(), 0);
});

test('a second checkout takes everything from a cache on an HTTP server', async (t) => {
  const files = new Map();
  const server = http.createServer(async (asked, reply) => {
    if (asked.method === 'PUT') files.set(asked.url, Buffer.concat(await asked.toArray()));
    reply.writeHead(files.has(asked.url) ? 200 : 404).end(asked.method === 'GET' ? files.get(asked.url) : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const [one, two] = [freshCheckout({ images: 2 }), freshCheckout({ images: 2 })];
  const flags = ['--remote-cache', `http://127.0.0.1:${server.address().port}/cache`];
  assert.ok((await build(one, flags)).built > 0);
  assert.equal((await build(two, flags)).built, 0);
  assert.deepEqual(shippedBy(two), shippedBy(one));
});

test('builds into one folder at once take turns', async () => {
  const project = freshCheckout({ images: 2 });
  const reports = await Promise.all([build(project), build(project), build(project)]);
  assert.deepEqual(reports.map(({ status, built }) => [status, built > 0]).sort(), [[0, false], [0, false], [0, true]]);
});
