import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { guidOf, packaged, tarEntry } from './unity-files.mjs';
import { filesBelow, needsShared, shared, smelt, tempFolder, trySmelt } from './workspace.mjs';

function unpack(entries, { damage = (bytes) => bytes, folder = tempFolder(), flags = [] } = {}) {
  const file = path.join(tempFolder(), 'pack.unitypackage');
  fs.writeFileSync(file, damage(gzipSync(Buffer.concat([...entries, Buffer.alloc(1024)]))));
  const report = trySmelt('unpack', file, '-o', path.join(folder, 'out'), ...flags);
  return { ...report, folder, written: filesBelow(folder).filter((name) => !name.endsWith('.meta')) };
}

test('real packages unpack to the bytes that they hold', needsShared, () => {
  const expected = JSON.parse(fs.readFileSync(path.join(shared, 'corpus/unity/expected.json')));
  for (const [name, { entries }] of Object.entries(expected).filter(([key]) => key.endsWith('.unitypackage'))) {
    const out = tempFolder();
    smelt('unpack', path.join(shared, 'corpus/unity', name), '-o', out);
    const index = fs.readFileSync(path.join(out, 'unity-index.txt'), 'utf8');
    assert.deepEqual(index.trimEnd().split('\n'), Object.entries(entries).map(([guid, [file]]) => `${guid}\t${file}`).sort());
    for (const [file, bytes, hash] of Object.values(entries)) {
      assert.ok(fs.existsSync(path.join(out, `${file}.meta`)), file);
      if (bytes === undefined) assert.ok(fs.statSync(path.join(out, file)).isDirectory());
      else assert.equal(createHash('sha1').update(fs.readFileSync(path.join(out, file))).digest('hex').slice(0, 12), hash);
    }
  }
});

test('a long path is taken from the entry before, in either form', () => {
  const folder = `./${guidOf('a')}`;
  const record = ` path=${folder}/pathname\n`;
  const entries = [tarEntry('././@LongLink', `${folder}/asset\0`, 'L'), tarEntry('cut', 'bytes'),
    tarEntry('PaxHeader', `${record.length + 2}${record}`, 'x'), tarEntry('cut', 'Assets/a.txt')];
  assert.deepEqual(unpack(entries).written, ['out/Assets/a.txt', 'out/unity-index.txt']);
});

test('--only picks assets and indexes them all; --list writes nothing', () => {
  const entries = [packaged('Assets/a.WAV', 'a'), packaged('Assets\\樹\\b.png', 'bb')];
  const some = unpack(entries, { flags: ['--only', 'nothing', '樹/'] });
  assert.deepEqual(some.written, ['out/Assets/樹/b.png', 'out/unity-index.txt']);
  assert.match(fs.readFileSync(path.join(some.folder, 'out/unity-index.txt'), 'utf8'), /a\.WAV/);
  const listed = unpack(entries, { flags: ['--list', '--only', '\\.wav$'] });
  assert.deepEqual([listed.listed, listed.written], [[{ path: 'Assets/a.WAV', bytes: 1, guid: guidOf('Assets/a.WAV') }], []]);
  assert.equal(unpack(entries, { flags: ['--only', '('] }).status, 2);
});

test('no path or link writes outside the output', () => {
  const folder = tempFolder();
  fs.mkdirSync(path.join(folder, 'out'));
  fs.symlinkSync(folder, path.join(folder, 'out/linked'));
  const bad = ['../up', 'Assets/../../up', '..\\up', path.join(folder, 'absolute'), 'C:\\drive', 'linked/through'];
  const link = (name, type) => [tarEntry(`${guidOf(name)}/asset`, '', type, folder), tarEntry(`${guidOf(name)}/pathname`, name)];
  const { status, codes } = unpack([...bad.map((name) => packaged(name, 'x')), ...link('soft', '2'), ...link('hard', '1'), packaged('Assets/good', 'x')], { folder });
  assert.equal(status, 1);
  assert.deepEqual(new Set(codes), new Set(['unity.unsafe-path', 'unity.link']));
  assert.deepEqual(fs.readdirSync(folder), ['out']);
  assert.deepEqual(fs.readdirSync(path.join(folder, 'out')).sort(), ['Assets', 'linked', 'unity-index.txt']);
});

test('a truncated package says how far it got, and leaves only whole files', () => {
  const entries = ['a', 'b', 'c'].map((name) => packaged(`Assets/${name}`, randomBytes(1 << 20)));
  const { status, messages, written, folder } = unpack(entries, { damage: (bytes) => bytes.subarray(0, 2.5 * 2 ** 20) });
  assert.equal(status, 1);
  assert.match(messages[0].text, /cut short after 2\.6 MB.*2 assets, the last Assets\/b/);
  assert.deepEqual(written, ['out/Assets/a', 'out/Assets/b', 'out/unity-index.txt']);
  assert.equal(fs.readdirSync(path.join(folder, 'out')).length, 2);
  assert.deepEqual(unpack(entries, { damage: (bytes) => bytes.fill(7, 5000, 5010) }).codes, ['unity.damaged']);
  assert.deepEqual(unpack([], { damage: () => 'no archive' }).codes, ['unity.not-a-package']);
});

test('an edited file is replaced only with --force', () => {
  const { folder } = unpack([packaged('Assets/a', 'old')]);
  assert.equal(unpack([packaged('Assets/a', 'old')], { folder }).status, 0);
  assert.deepEqual(unpack([packaged('Assets/a', 'new')], { folder }).codes, ['unity.exists']);
  assert.equal(fs.readFileSync(path.join(folder, 'out/Assets/a'), 'utf8'), 'old');
  unpack([packaged('Assets/a', 'new')], { folder, flags: ['--force'] });
  assert.equal(fs.readFileSync(path.join(folder, 'out/Assets/a'), 'utf8'), 'new');
});
