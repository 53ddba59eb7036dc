import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { validatorErrors } from './validator.mjs';
import { needsShared, shared, smelt, tempFolder, trySmelt } from './workspace.mjs';

const corpus = path.join(shared, 'corpus/unreal');

test('no converted Unreal package has a validator error', needsShared, async (context) => {
  const { files } = smelt('unreal', 'ls', corpus);
  assert.deepEqual(files.filter((row) => !row.class && !row.reason), []);
  if (!process.env.SMELT_OODLE) context.diagnostic('without SMELT_OODLE, the meshes that need it are left out');
  const inputs = files.filter((row) => row.class === 'Skeleton' || (row.status === 'converts' && row.class !== 'Texture2D'));
  const { outputs } = smelt('convert', ...inputs.map((row) => path.join(corpus, row.file)), '-o', tempFolder());
  assert.ok(outputs.length >= 28);
  for (const { input, output } of outputs) assert.deepEqual(await validatorErrors(output), [], input);
});

test('unreal ls says which packages need Oodle, and once where that is', needsShared, () => {
  const noLibrary = ['--oodle', tempFolder()];
  const { files, needOodle, messages } = smelt('unreal', 'ls', corpus, ...noLibrary);
  assert.deepEqual(messages.map((message) => message.code), ['unreal.no-oodle']);
  assert.match(messages[0].advice, /EpicGames\.Oodle/);
  const packed = files.filter((row) => row.status === 'needs Oodle');
  assert.equal(packed.length, needOodle);
  assert.deepEqual([...new Set(packed.map((row) => row.class))].sort(), ['StaticMesh', 'Texture2D']);
  const meshes = packed.filter((row) => row.class === 'StaticMesh').map((row) => path.join(corpus, row.file));
  const { codes } = trySmelt('convert', ...meshes, '-o', tempFolder(), ...noLibrary);
  assert.deepEqual(codes, meshes.map(() => 'unreal.no-oodle'));
});

test('unreal tex writes a stored image with no Oodle, and probe describes it', needsShared, () => {
  const texture = path.join(corpus, 'textures-usk/Content/Textures/T_ButtonBorderRight.uasset');
  const { output, width, height } = smelt('unreal', 'tex', texture, '-o', tempFolder(), '--oodle', tempFolder());
  assert.deepEqual([path.basename(output), width, height], ['T_ButtonBorderRight.png', 71, 142]);
  assert.equal(smelt('unreal', 'tex', texture, '--raw', '-o', output).bytes, 830);
  assert.equal(smelt('probe', texture).unreal.packing, 'stored');
});
