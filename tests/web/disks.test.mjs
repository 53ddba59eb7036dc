// Full disks, read-only folders and Ctrl-C. The disks are mounted in a namespace that ends with each script.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build, freshCheckout, hashesOf, noise, shippedBy, write } from './team.mjs';
import { packaged } from './unity-files.mjs';
import { program, tempFolder, until } from './workspace.mjs';

function withOwnMounts(script, folder) {
  const env = { ...process.env, smelt: program, XDG_CACHE_HOME: path.join(folder, 'user-cache') };
  return spawnSync('unshare', ['--map-root-user', '--mount', 'sh', '-c', script], { cwd: folder, env, encoding: 'utf8' });
}
const needsMounts = { skip: withOwnMounts('mount -t tmpfs none .', tempFolder()).status !== 0 && 'needs user namespaces' };
const reportIn = (folder, name) => JSON.parse(fs.readFileSync(path.join(folder, name)));
const codesOf = (report) => [...new Set(report.messages.map((message) => message.code))];
const temporariesIn = (folder) => JSON.stringify(hashesOf(folder)).match(/\.smelt-[^"]*/g) ?? [];
const flat = (hashes, prefix = '') => hashes.flatMap(([name, value]) => (Array.isArray(value) ? flat(value, `${prefix}${name}/`) : [`${prefix}${name} ${value}`]));

test('wherever the disk fills, each file is old or new, and the next build is right', needsMounts, async () => {
  const folder = tempFolder();
  const [before, after] = ['before', 'after'].map((name) => freshCheckout({ folder: path.join(folder, name) }));
  for (let i = 0; i < 8; i++) write(after, `art/noise/${i}.png`, noise(64, 100 + i));
  fs.cpSync(path.join(after, 'art/noise'), path.join(folder, 'edits'), { recursive: true });
  await Promise.all([build(before), build(after)]);
  const whole = new Set([...flat(shippedBy(before)), ...flat(shippedBy(after))]);
  let failures = 0;
  for (const pages of [0, 1, 3, 8, 16, 24, 32, 40, 48, 56]) {
    const run = withOwnMounts(`set -e; rm -rf full mended; mkdir -p disk; mount -t tmpfs -o size=8m none disk
      cp -a before disk/game; $smelt build disk/game -q; cp edits/* disk/game/art/noise
      head -c ${pages * 4096} /dev/zero >disk/room; cat /dev/zero >disk/ballast 2>/dev/null || rm disk/room
      $smelt build disk/game --json >full.json || test $? = 1; cp -a disk/game full
      rm disk/ballast; $smelt build disk/game -q; cp -a disk/game mended`, folder);
    assert.equal(run.status, 0, run.stderr);
    const report = reportIn(folder, 'full.json');
    failures += !report.ok;
    for (const { text } of report.messages.filter(({ code }) => code !== 'atlas.member-failed')) assert.match(text, /No space left/);
    assert.deepEqual(temporariesIn(path.join(folder, 'full')), []);
    assert.deepEqual(flat(shippedBy(path.join(folder, 'full'))).filter((line) => !whole.has(line) && !/^(assets\.manifest|\.smelt\.building)/.test(line)), []);
    for (const file of reportIn(folder, 'full/dist/assets.manifest.json').assets.flatMap((entry) => entry.files ?? [])) {
      assert.ok(fs.existsSync(path.join(folder, 'full/dist', file)), file);
    }
    assert.deepEqual(shippedBy(path.join(folder, 'mended')), shippedBy(after));
  }
  assert.ok(failures >= 5);
});

test('a read-only project builds to another folder, and a read-only output is an error', needsMounts, async () => {
  const folder = tempFolder();
  const [game, reference] = ['game', 'reference'].map((name) => freshCheckout({ folder: path.join(folder, name) }));
  await build(reference);
  const untouched = hashesOf(game);
  const run = withOwnMounts(`mount --bind game game && mount -o remount,bind,ro game || exit
    $smelt build game -o out --json >elsewhere.json || exit
    $smelt build reference --remote-cache game/team --json >remote.json || exit
    $smelt build game --json >inside.json; test $? = 1 || exit
    $smelt convert game/art/models/boat.glb -o game/art/models/boat.glb --json >convert.json; test $? = 1`, folder);
  assert.equal(run.status, 0, run.stderr);
  assert.deepEqual(['elsewhere', 'remote', 'inside', 'convert'].map((name) => reportIn(folder, `${name}.json`).messages.map(({ code }) => code)),
    [['project.sidecars-unwritten'], ['remote.failed'], ['file.write'], ['file.write']]);
  assert.deepEqual([hashesOf(path.join(folder, 'out')), hashesOf(game)], [shippedBy(reference), untouched]);
});

test('a write that cannot finish leaves the old file', () => {
  const folder = tempFolder();
  write(folder, 'in.png', noise(128, 1));
  write(folder, 'out.ktx2', 'old');
  const run = spawnSync('sh', ['-c', 'ulimit -f 4; exec "$0" texture in.png -o out.ktx2 --json', program], { cwd: folder, encoding: 'utf8' });
  assert.deepEqual([run.status, codesOf(JSON.parse(run.stdout))], [1, ['file.write']]);
  assert.deepEqual([fs.readdirSync(folder), fs.readFileSync(path.join(folder, 'out.ktx2'), 'utf8')], [['in.png', 'out.ktx2'], 'old']);
});

// Interrupts the program as soon as it has a temporary file in `folder`. It starts over if the program ends first.
const interruptWhileWriting = (folder, args, signal) => until(async () => {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
  const watcher = fs.watch(folder);
  const child = spawn(program, [...args, '--quiet'], { stdio: 'inherit' });
  watcher.on('change', (event, name) => name.startsWith('.smelt-') && !child.killed && child.kill(signal));
  const [status, ended] = await once(child, 'exit');
  watcher.close();
  assert.ok(status === 0 || ended === signal, `it ended with ${status ?? ended}`);
  return ended;
}, `${signal} to end it`);

test('Ctrl-C in the middle of a write leaves no temporary file', async () => {
  const [project, reference] = [tempFolder(), tempFolder()];
  for (let i = 0; i < 40; i++) [project, reference].forEach((folder) => write(folder, `${i}.m4a`, Buffer.alloc(2 << 20, i)));
  await build(reference);
  for (const signal of ['SIGINT', 'SIGTERM']) {
    await interruptWhileWriting(path.join(project, 'dist'), ['build', project], signal);
    assert.deepEqual(temporariesIn(project), []);
  }
  await build(project);
  assert.deepEqual(shippedBy(project), shippedBy(reference));

  const folder = tempFolder();
  write(folder, 'pack.unitypackage', gzipSync(Buffer.concat([...Array.from({ length: 16 }, (_, i) => packaged(`Assets/${i}.txt`, 'x'.repeat(4 << 20))), Buffer.alloc(1024)]), { level: 1 }));
  await interruptWhileWriting(path.join(folder, 'out'), ['unpack', path.join(folder, 'pack.unitypackage'), '-o', path.join(folder, 'out')], 'SIGINT');
  assert.deepEqual(temporariesIn(folder), []);
});
