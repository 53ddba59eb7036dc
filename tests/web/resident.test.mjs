// The engine that stays under `serve` and `--watch`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import { once } from 'node:events';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ballGlb, grainyPng } from './art.mjs';
import { makeProject, served, startSmelt, until } from './server.mjs';
import { hashesOf } from './team.mjs';
import { smelt, tempFolder } from './workspace.mjs';

test('after bursts of saves under --watch, the output is that of a clean build', async (t) => {
  let seed = 7;
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const anyImage = () => `${['', 'a/', 'b/'][below(3)]}${below(3)}.png`;
  const project = makeProject({ 'x.atlas.json': { members: ['a/*.png'] } });
  const watching = startSmelt('build', project.folder, '--watch');
  t.after(watching.stop);
  const edits = [
    () => project.write(anyImage(), grainyPng(16, below(5))),
    () => project.write(anyImage(), grainyPng(16, below(5))),
    () => project.write(`a/${below(2)}.glb`, ballGlb({ texture: `../${anyImage()}` })),
    () => fs.rmSync(project.at(anyImage()), { force: true }),
    () => project.write('smelt.json', { defaults: [{ match: 'b/**', texture: { maxSize: 4 << below(3) } }] }),
  ];
  for (let burst = 0; burst < 6; burst++) {
    for (let i = 0; i < 8; i++) await sleep(below(25), edits[below(edits.length)]());
    await until(() => {
      const clean = tempFolder();
      smelt('build', project.folder, '--frozen', '-o', clean, '--cache', tempFolder());
      try {
        return JSON.stringify(hashesOf(project.at('dist'))) === JSON.stringify(hashesOf(clean));
      } catch {
        return false; // a file went while it was being listed
      }
    }, `burst ${burst} to settle`);
  }
});

test('a save is published while another asset is still being baked', async (t) => {
  // A remote cache that does not answer holds up whichever bake asks it first.
  const held = [];
  let holds = false;
  const remote = http.createServer((request, response) => (holds && request.method === 'GET' ? (held.push(response), (holds = false)) : response.writeHead(404).end()));
  await once(remote.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (remote.closeAllConnections(), remote.close()));
  const { project, server } = await served(t, { 'slow.png': grainyPng(8, 0), 'quick.png': grainyPng(8, 1) },
    '-j', '1', '--remote-cache', `http://127.0.0.1:${remote.address().port}/`, '--remote-cache-mode', 'read-only');
  const events = await server.events();
  holds = true;
  project.write('slow.png', grainyPng(8, 2));
  await until(() => held.length);
  project.write('quick.png', grainyPng(8, 3));
  await until(() => events.invalidated().length);
  assert.deepEqual(events.invalidated(), ['/quick.png']);
  held[0].writeHead(404).end();
  await until(() => events.invalidated().includes('/slow.png'));
});

test('it recovers when the project\'s folder is replaced', async (t) => {
  const { project, server } = await served(t, { 'old.m4a': 'RIFF' });
  const next = makeProject({ 'deep/new.m4a': 'RIFF 1' });
  fs.renameSync(project.folder, `${tempFolder()}/gone`);
  await sleep(50);
  fs.renameSync(next.folder, project.folder);
  await until(async () => (await server.manifest()).assets?.map((entry) => entry.path).join() === '/deep/new.m4a');
  const events = await server.events();
  project.write('deep/new.m4a', 'RIFF 2');
  await until(() => events.invalidated().includes('/deep/new.m4a'));
});

test('a sidecar follows a rename, but comes back from a backup', async (t) => {
  const { project, server } = await served(t, { 'a.png': grainyPng(8, 0) });
  const { guid } = await server.entry('/a.png');
  fs.renameSync(project.at('a.png'), project.at('a_old.png'));
  await until(async () => (await server.entry('/a_old.png'))?.guid === guid);
  project.write('a.png', grainyPng(8, 1));
  await until(async () => (await server.entry('/a.png'))?.guid === guid);
});

test('an input in a folder that is not watched is followed too, and so is a copy of an image', async (t) => {
  const { project, server } = await served(t, {
    '.shared/a.png': grainyPng(8, 0), 'one.glb': ballGlb({ texture: '.shared/a.png' }),
    'b.png': grainyPng(8, 1), 'deep/two.glb': ballGlb({ texture: '../b.png' }),
  });
  const { uses } = await server.entry('/one.glb');
  project.write('.shared/a.png', grainyPng(8, 2));
  assert.notDeepEqual((await server.entry('/one.glb')).uses, uses);

  const [[copy, original]] = Object.entries((await server.entry('/deep/two.glb')).copies);
  project.write('b.png', grainyPng(8, 3));
  assert.deepEqual((await server.get(copy)).bytes, (await server.get(original)).bytes);
});
