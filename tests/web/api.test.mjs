// The API of the npm package, and the C API from Python.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { readGlb, solidPng } from './glb.mjs';
import { makeProject, request } from './server.mjs';
import { noise } from './team.mjs';
import { checkout, program, smelt } from './workspace.mjs';

process.env.SMELT_PROGRAM = program;
const api = await import('../../web/assets/dist/index.js');
const bytes = await import('../../web/assets/dist/bytes.js');

const SIGN = {
  'sign.obj': Buffer.from('mtllib sign.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3\n'),
  'sign.mtl': Buffer.from('newmtl paint\nmap_Kd textures\\Paint.png\n'),
  'textures/paint.png': solidPng([10, 200, 30, 255]),
};

test('the types of the options are those that the program declares', () => {
  const text = (file) => fs.readFileSync(path.join(checkout, file), 'utf8');
  assert.equal(text('web/assets/src/options.ts'), text('build/release/packaging/options.ts'), 'copy the second file over the first');
  const commands = text('web/assets/src/options.ts').split('interface Commands')[1].match(/\w+(?=:)/g);
  assert.deepEqual(commands.filter((name) => !api[name === 'import' ? 'importModel' : name]), ['mcp']);
});

test('options do what their flags do', async () => {
  const project = makeProject({ 'a.png': noise(64, 1) });
  const report = await api.texture({ input: 'a.png', output: 'api.ktx2', maxSize: 32, mipmaps: false, flipY: true, wrapS: 'clamp', pack: false, jobs: 1 }, { cwd: project.folder });
  smelt('texture', project.at('a.png'), '-o', project.at('flags.ktx2'), '--max-size', '32', '--no-mipmaps', '--flip-y', '--wrap-s', 'clamp');
  assert.ok(report.ok);
  assert.deepEqual(fs.readFileSync(project.at('api.ktx2')), fs.readFileSync(project.at('flags.ktx2')));
});

test('a failure rejects with its report', async () => {
  await assert.rejects(api.probe({ input: 'missing.glb' }), (error) => error instanceof api.SmeltError && error.report.messages[0].code === 'file.missing');
  await assert.rejects(api.probe({ input: 'a.glb', thumbnale: true }), { code: 'usage.invalid', message: /thumbnail/ });
  await assert.rejects(api.probe({}), { message: 'probe needs the option "input"' });
  await assert.rejects(api.lod({ input: 'a.glb', ratio: [0.5, 2] }), { code: 'usage.invalid' });
});

test('a build tells of its progress, and a signal ends it', async () => {
  const project = makeProject({ 'a.png': noise(32, 1), 'b.png': noise(32, 2) });
  const told = [];
  assert.equal((await api.build({ dir: project.folder }, { onProgress: (progress) => told.push(progress) })).built, 2);
  assert.ok(told.length > 1 && told.every(({ done, total, label }) => done <= total && /\.png$/.test(label)), JSON.stringify(told));
  const ending = new AbortController();
  await assert.rejects(api.build({ dir: project.folder, watch: true }, { signal: ending.signal, onReport: () => ending.abort() }), { name: 'AbortError' });
});

test('a server runs until it is closed', async () => {
  const server = await api.serve({ dir: makeProject({ 'a.png': noise(8, 1) }).folder, port: 0 });
  assert.equal((await request(server.url, '/assets.manifest.json')).json().assets.length, 1);
  await server.close();
  await assert.rejects(request(server.url, '/'), { code: 'ECONNREFUSED' });
});

test('bytes give what files give, and reach no disk', async () => {
  const project = makeProject(SIGN);
  smelt('convert', project.at('sign.obj'), '-o', project.at('sign.glb'));
  const { files } = await bytes.convert(SIGN, { input: 'sign.obj', output: 'out/sign.glb' });
  assert.deepEqual(files, { 'out/sign.glb': fs.readFileSync(project.at('sign.glb')) });
  await assert.rejects(bytes.probe({}, { input: project.at('sign.glb') }), { code: 'file.missing' });
  const picture = await bytes.probe(SIGN, { input: 'sign.obj', thumbnail: true });
  assert.match(Object.keys(picture.files).join(), /^sign.*\.png$/);
});

test('Python converts a model through the shared library', () => {
  const project = makeProject(SIGN);
  const words = [path.join(checkout, 'examples/python/convert.py'), path.join(checkout, 'build/release/lib/libsmelt.so'), project.at('sign.obj'), project.at('sign.glb')];
  const { status, stdout, stderr } = spawnSync('python3', words, { encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
  assert.equal(readGlb(project.at('sign.glb')).images.length, 1);
});
