// A program written against a release works in every later one, so no line of tests/surface may go.
// RECORD_SURFACE=1 adds the lines of what is new.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { commandNames, flagsOf } from './help.mjs';
import { startServer } from './server.mjs';
import { storedProject } from './stored.mjs';
import { builtInMesh, HEADER, object, packaged } from './unity-files.mjs';
import { checkout, copyFiles, program, tempFolder } from './workspace.mjs';

function expectSurface(name, lines) {
  const file = path.join(checkout, 'tests/surface', `${name}.txt`);
  const promised = new Set(fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trimEnd().split('\n') : []);
  const found = new Set(lines);
  assert.deepEqual([...promised].filter((line) => !found.has(line)), [], 'a release has promised these');
  if (process.env.RECORD_SURFACE) return fs.writeFileSync(file, `${[...found].sort().join('\n')}\n`);
  assert.deepEqual([...found].filter((line) => !promised.has(line)), [], 'if these are meant to be public for good, run with RECORD_SURFACE=1');
}

/** Each field as `prefix.path: type`. Keys that are data, such as GUIDs, become `*`. */
function fieldsOf(value, prefix) {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${prefix}[]`));
  if (value === null || typeof value !== 'object') return [`${prefix}: ${value === null ? 'null' : typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${prefix}.${/^[a-z]\w*$/.test(key) ? key : '*'}`));
}

test('commands and flags', () => {
  expectSurface('flags', commandNames().flatMap((command) => flagsOf(command).map((flag) => `${command} ${flag}`)));
});

test('fields of --json and of the manifest', () => {
  const cwd = storedProject('0.1');
  const config = path.join(cwd, 'smelt.json');
  fs.writeFileSync(config, JSON.stringify({ ...JSON.parse(fs.readFileSync(config)), parts: true }));
  fs.writeFileSync(path.join(cwd, 'map.unity'), HEADER + object(10, 'box', { mesh: builtInMesh(10202) }));
  fs.writeFileSync(path.join(cwd, 'pack.unitypackage'), gzipSync(Buffer.concat([packaged('Assets/a.txt', Buffer.from('a')), Buffer.alloc(1024)])));
  fs.writeFileSync(path.join(cwd, 'junk.uasset'), 'junk');
  const island = path.join(copyFiles(path.join(checkout, 'examples/lighthouse/art'), tempFolder()), 'models/island.glb');
  const runs = [
    ['init', 'fresh'], ['build', '--shard', '1/2'], ['build', '--explain', '--verify', '--report', 'ships.html'], ['cache', 'stats'], ['cache', 'verify'], ['cache', 'gc'], ['import', island],
    ['convert', 'art/rigs/figure.bvh', island, '-o', 'out/'], ['probe', island], ['probe', 'art/rigs/figure.bvh'], ['doctor', 'art/tent.obj'],
    ['texture', 'art/sheet.png', '-o', 'out/sheet.ktx2'], ['lod', island, '--ratio', '0.5', '-o', 'out/far.glb'],
    ['sky', path.join(checkout, 'examples/lighthouse/art/skies/noon.hdr'), '-o', 'out'],
    ['avatar', 'art/rigs/figure.bvh'], ['retarget', 'art/rigs/figure.bvh', '--from', 'art/rigs/figure.bvh', '-o', 'out/moved.glb'],
    ['mirror', 'art/rigs/figure.bvh', '-o', 'out/mirrored.glb'], ['marks', 'art/rigs/figure.bvh', '-o', 'out/marked.glb'],
    ['clips', 'art/rigs/figure.bvh', '-o', 'out/edited.glb'], ['bvh', 'art/rigs/figure.bvh', '-o', 'out/figure.bvh'],
    ['merge', island, 'art/tent.obj', '-o', 'out/merged.glb'], ['assemble', 'art/camp.outfit.json', '-o', 'out/camp.glb'],
    ['unpack', 'pack.unitypackage', '-o', 'pack'], ['scene', 'map.unity', '-o', 'level.json'], ['unreal', 'ls', '.'],
  ];
  assert.deepEqual(commandNames().filter((name) => !runs.some(([command]) => command === name)), ['serve', 'mcp']);
  expectSurface('json', [
    ...runs.flatMap((words) => fieldsOf(JSON.parse(execFileSync(program, [...words, '--json'], { cwd })), words[0])),
    ...['shipped/assets.manifest.json', 'level.json'].flatMap((file) => fieldsOf(JSON.parse(fs.readFileSync(path.join(cwd, file))), path.basename(file, '.json'))),
  ]);
});

test('routes', async (t) => {
  const server = await startServer({ folder: storedProject('0.1') });
  t.after(server.stop);
  const lines = [];
  for (const [route, body] of [
    ['/assets.manifest.json'], ['/api/rescan-assets'], ['/api/rescan-assets', {}], ['/api/reimport-types'], ['/api/read-meta?path=/tent.obj'],
    ['/api/write-meta', { path: '/tent.obj', meta: { version: 2 } }], ['/api/reimport', { path: '/sheet.png' }], ['/tent.obj.processed.glb'],
    ['/basis/basis_transcoder.js'], ['/basis/basis_transcoder.wasm'], ['/pixi-ktx/libktx.js'], ['/pixi-ktx/libktx.wasm'],
  ]) {
    const { status, headers, json } = await (body ? server.post(route, body) : server.get(route));
    const name = `${body ? 'POST' : 'GET'} ${route}`;
    assert.equal(status, 200, name);
    lines.push(name, ...(headers['content-type'].includes('json') ? Object.keys(json()).map((key) => `${name} ${key}`) : []));
  }
  const events = await server.events();
  events.close();
  expectSurface('routes', [...lines, `GET /api/events ${events.status}`]);
});
