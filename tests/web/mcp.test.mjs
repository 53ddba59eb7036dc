// `smelt mcp`, driven by the protocol's own client.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { PNG } from 'pngjs';
import { ballGlb, grainyPng } from './art.mjs';
import { wavOf } from './media.mjs';
import { makeProject, served, until } from './server.mjs';
import { program } from './workspace.mjs';

async function connect(t, project) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: program, args: ['mcp', project.folder], env: process.env }));
  t.after(() => client.close());
  const call = (name, args = {}) => client.callTool({ name, arguments: args });
  const json = async (name, args) => {
    const { isError, content: [{ text }] } = await call(name, args);
    assert.ok(!isError, text);
    return JSON.parse(text);
  };
  return { client, call, json };
}

test('every tool does its job, and a running game hears of it', async (t) => {
  const { project, server } = await served(t, {
    'props/Bäll.glb': ballGlb({ clip: true }), 'props/rock.png': grainyPng(64, 1), 'bad.png': 'not an image', 'beep.wav': wavOf(4410, (i) => 0.5 * Math.sin(i / 9)),
  });
  const events = await server.events();
  const { client, call, json } = await connect(t, project);
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ name }) => name), ['list_assets', 'get_asset', 'get_findings', 'set_settings', 'reimport', 'probe', 'thumbnail', 'filmstrip']);

  const pathsOf = async (args) => (await json('list_assets', args)).assets.map((asset) => asset.path);
  assert.deepEqual(await pathsOf({ query: 'PROPS ä' }), ['/props/Bäll.glb']);
  assert.deepEqual(await pathsOf({ type: 'texture', offset: 1 }), ['/props/rock.png']);
  assert.deepEqual((await json('get_findings')).findings.map(({ path: about, code }) => [about, code]), [['/bad.png', 'image.unknown-format']]);
  assert.ok((await json('get_findings', { path: 'props/Bäll.glb' })).findings.every(({ code }) => code.startsWith('doctor.')));
  const { entry, settings } = await json('get_asset', { path: 'beep.wav' });
  assert.deepEqual([entry.audio.duration, settings[0].block], [0.1, 'audio']);

  const changed = await json('set_settings', { path: '/props/rock.png', settings: { texture: { maxSize: 16 } } });
  assert.deepEqual([changed.entry.textureCache.width, project.json('props/rock.png.meta.json').texture], [16, { maxSize: 16 }]);
  await until(() => events.invalidated().includes('/props/rock.png'));
  const refused = await call('set_settings', { path: '/props/rock.png', settings: { texture: { maxSize: 'big' } } });
  assert.ok(refused.isError && refused.content[0].text.includes('maxSize'));

  assert.deepEqual(await json('reimport', { path: '/beep.wav' }), { ok: true, converted: 1, skipped: 0, errors: [], serversRefreshed: 1 });
  await until(() => events.invalidated().includes('/beep.wav'));

  assert.deepEqual((await json('probe', { path: '/props/Bäll.glb' })).clips.map(({ name }) => name), ['slide']);
  assert.equal((await json('probe', { path: '/beep.wav' })).peak, -6);
  const [thumbnail] = (await call('thumbnail', { path: '/props/rock.png' })).content;
  assert.deepEqual([thumbnail.mimeType, Buffer.from(thumbnail.data, 'base64').toString('latin1', 8, 12)], ['image/webp', 'WEBP']);
  const [filmstrip] = (await call('filmstrip', { path: '/props/Bäll.glb', frames: 3 })).content;
  assert.equal(Math.round(PNG.sync.read(Buffer.from(filmstrip.data, 'base64')).width / 256), 3);
  await assert.rejects(call('nothing'), /no tool/);
  assert.ok((await call('probe')).isError);
});

test('no tool reaches outside the project', async (t) => {
  const outside = makeProject({ 'secret.png': grainyPng(24, 1), 'game/ball.glb': ballGlb({ texture: '../secret.png' }) });
  fs.symlinkSync(outside.at('secret.png'), outside.at('game/link.png'));
  const { call } = await connect(t, { folder: outside.at('game') });
  for (const name of ['get_asset', 'set_settings', 'reimport', 'probe', 'thumbnail', 'filmstrip']) {
    for (const place of ['../secret.png', '..\\secret.png', 'link.png', outside.at('secret.png')]) assert.ok((await call(name, { path: place, settings: {} })).isError, `${name} ${place}`);
  }
  assert.doesNotMatch((await call('probe', { path: 'ball.glb' })).content[0].text, /"width":24/);
  assert.deepEqual(fs.readdirSync(outside.folder), ['game', 'secret.png']);
});

test('a line that is no request gets an error, and the end of the input ends it', () => {
  const input = ['{', '[]', '{"jsonrpc":"2.0","method":"notifications/initialized"}', '{"jsonrpc":"2.0","id":"a","method":"ping"}\r', '{"id":2,"method":"x"}', ''].join('\n');
  const { status, stdout } = spawnSync(program, ['mcp', makeProject().folder], { input, encoding: 'utf8' });
  const answers = stdout.trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual([status, ...answers.map(({ id, error }) => [id, error?.code])], [0, [null, -32700], [null, -32600], ['a', undefined], [2, -32601]]);
  assert.equal(spawnSync(program, ['mcp', path.join(makeProject().folder, 'missing')]).status, 1);
});
