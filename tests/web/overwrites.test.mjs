// An output under a name that smelt chose replaces only smelt's earlier, unedited output.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { ballGlb, grainyPng } from './art.mjs';
import { write } from './team.mjs';
import { builtInMesh, HEADER, object } from './unity-files.mjs';
import { checkout, program, tempFolder } from './workspace.mjs';

const capture = fs.readFileSync(path.join(checkout, 'tests/stored/0.1/art/rigs/figure.bvh'), 'utf8');
const triangle = (version) => `o part\nv 0 0 0\nv ${version} 0 0\nv 0 1 1\nf 1 2 3\n`;
const figure = (version) => capture.replaceAll('hips', `hips${version}`);
const xml = '<ModelInfo><LODS><LOD minSize="50" ModelFile="a.glb"/><LOD minSize="0" ModelFile="a.glb"/></LODS></ModelInfo>';

function workspace(cache = tempFolder()) {
  const cwd = tempFolder();
  const run = (words, XDG_CACHE_HOME = cache) => {
    const { status, stdout } = spawnSync(program, [...words.split(' '), '--json'], { cwd, env: { ...process.env, XDG_CACHE_HOME } });
    return [status, ...JSON.parse(stdout).messages.filter(({ severity }) => severity === 'error').map(({ code }) => code)];
  };
  return { cwd, run, read: (name) => fs.readFileSync(path.join(cwd, name)) };
}

for (const [words, output, source, contentOf, code = 'output.exists'] of [
  ['convert a.obj', 'a.glb', 'a.obj', triangle],
  ['convert a.obj -o out/', 'out/a.glb', 'a.obj', triangle],
  ['convert a.obj --split', 'a/part.glb', 'a.obj', triangle],
  ['doctor a.obj --fix', 'a.fixed.glb', 'a.obj', triangle],
  ['doctor a.obj --fix -o out/', 'out/a.glb', 'a.obj', triangle],
  ['probe a.obj --thumbnail --cell 32', 'a.thumbnail.png', 'a.obj', triangle],
  ['merge plane.xml -o out.glb', 'out_LOD1.glb', 'a.glb', (version) => ballGlb({ rings: 3 + version })],
  ['clips a.bvh', 'a.clips.glb', 'a.bvh', figure],
  ['mirror a.bvh', 'a.mirrored.glb', 'a.bvh', figure],
  ['marks a.bvh', 'a.marked.glb', 'a.bvh', figure],
  ['retarget a.bvh --from a.bvh', 'a.retargeted.glb', 'a.bvh', figure],
  ['retarget a.bvh --from a.bvh --auto-map', 'a-from-a.map.json', 'a.bvh', figure, 'map.exists'],
  ['scene a.unity', 'a.level.json', 'a.unity', (version) => HEADER + object(10, `box${version}`, { mesh: builtInMesh(10202) })],
  ['texture a.png -o a.ktx2 --type 2d --format ktx2-uastc', 'a~webp.webp', 'a.png', (version) => grainyPng(8, version)],
]) {
  test(words, () => {
    const { cwd, run, read } = workspace();
    write(cwd, 'plane.xml', xml);
    write(cwd, source, contentOf(1));
    write(cwd, output, 'my work');
    assert.deepEqual([run(words), String(read(output))], [[1, code], 'my work']);
    assert.deepEqual(run(`${words} --force`), [0]);
    const first = read(output);
    write(cwd, source, contentOf(2));
    assert.deepEqual(run(words), [0]);
    assert.notDeepEqual(read(output), first);

    const edited = read(output);
    edited[edited.length - 1] ^= 1;
    write(cwd, output, edited);
    assert.deepEqual([run(words), read(output)], [[1, code], edited]);
  });
}

test("a GLB is known as smelt's on another machine too, but not through a link", () => {
  const { cwd, run } = workspace();
  write(cwd, 'a.obj', triangle(1));
  assert.deepEqual(run('convert a.obj -o a.glb'), [0]);
  write(cwd, 'a.obj', triangle(2));
  assert.deepEqual(run('convert a.obj', tempFolder()), [0]);
  write(cwd, 'b.obj', triangle(3));
  fs.symlinkSync('a.glb', path.join(cwd, 'b.glb'));
  assert.deepEqual(run('convert b.obj'), [1, 'output.exists']);
});

test("a model is fixed in place only on request, and then stays the user's", () => {
  const { cwd, run } = workspace();
  write(cwd, 'a.obj', triangle(1));
  run('convert a.obj');
  assert.deepEqual(run('doctor a.glb --scale 2 -o .'), [1, 'output.exists']);
  assert.deepEqual(run('doctor a.glb --scale 2 -o a.glb'), [0]);
  assert.deepEqual(run('convert a.obj'), [1, 'output.exists']);
});
