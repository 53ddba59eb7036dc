import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { commandNames, flagsOf, helpOf } from './help.mjs';
import { builtInMesh, HEADER, object } from './unity-files.mjs';
import { checkout, copyFiles, filesBelow, needsShared, program, shared, smelt, tempFolder } from './workspace.mjs';

const pages = ['README.md', ...filesBelow(checkout, 'docs/').filter((name) => name.endsWith('.md'))];
const read = (page) => fs.readFileSync(path.join(checkout, page), 'utf8');
const shellBlocks = (text) => [...text.matchAll(/```sh\n([^]*?)```/g)].map(([, block]) => block);
const anchorOf = (heading) => heading.toLowerCase().replace(/[^\w\- ]/g, '').replaceAll(' ', '-');

test('every link leads somewhere, and the README lists every page', () => {
  for (const page of pages) {
    for (const [link, file, anchor] of read(page).replace(/```[^]*?```/g, '').matchAll(/\]\((?!http)([^#)]*)#?([^)]*)\)/g)) {
      const target = file ? path.join(path.dirname(page), file) : page;
      assert.ok(fs.existsSync(path.join(checkout, target)), `${page}: ${link}`);
      if (anchor) assert.ok([...read(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => anchorOf(heading) === anchor), `${page}: ${link}`);
    }
    assert.ok(page === 'README.md' || read('README.md').includes(`(${page})`), page);
  }
});

test('the list of message codes is up to date', () => {
  const { status, stderr } = spawnSync(process.execPath, [path.join(checkout, 'scripts/message-codes.mjs'), '--check'], { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
});

test('every command in the manual and in --help has the flags that it is shown with', () => {
  const known = Object.fromEntries(commandNames().map((name) => [name, flagsOf(name)]));
  for (const text of [...pages.map(read), ...commandNames().map((name) => helpOf(name))]) {
    for (const [line, command, rest] of text.matchAll(/(?:^ *|`)smelt ([a-z]+)([^`#\n]*)/gm)) {
      const flags = [...rest.replace(/'.*?'|".*?"/g, '').matchAll(/ (--?[a-z][-\w]*)/g)].map(([, flag]) => flag);
      if (flags.length) assert.deepEqual(flags.filter((flag) => !known[command]?.includes(flag)), [], line);
    }
  }
});

/** A folder with a real file under each name that the README and the guides use. */
function standIns() {
  const folder = tempFolder();
  const corpus = (name) => path.join(shared, 'corpus', name);
  const example = (name) => path.join(checkout, 'examples/lighthouse/art', name);
  const place = (name, content) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  };
  const pack = corpus('unity/packages/animatedCharacters1.unitypackage');
  const kenney = path.join(smelt('unpack', pack, '-o', tempFolder()).output, 'Assets/Animated Character 1');
  const unreal = (name) => corpus(`unreal/ue52-quaternius/Content/Assets/Character/Character${name}.uasset`);
  for (const [name, source] of Object.entries({
    'hero.fbx': `${kenney}/Models/characterMedium.fbx`, 'Idle.fbx': `${kenney}/Animations/idle.fbx`, 'Run.fbx': `${kenney}/Animations/run.fbx`,
    'walk.fbx': `${kenney}/Animations/run.fbx`, 'girl.vrm': corpus('rigs/humanoid/godette.vrm'), 'pack.unitypackage': pack,
    'tree.glb': corpus('gltf/lod/quaternius_tree.glb'), 'rock.png': example('textures/planks.png'), 'noon.hdr': example('skies/noon.hdr'),
    'body.glb': corpus('rigs/modular/worker_body.glb'), 'head.glb': corpus('rigs/modular/worker_head.glb'), 'legs.glb': corpus('rigs/modular/worker_legs.glb'),
    'MyPack/Content/SKM_Hero.uasset': unreal(''), 'MyPack/Content/Anims/Walk.uasset': unreal('_Anim_CharacterArmature_Walk'),
    'MyPack/Content/Assets/Character/Character_Skeleton.uasset': unreal('_Skeleton'),
  })) place(name, fs.readFileSync(source));
  place('pack/Assets/Map.unity', HEADER + object(10, 'box', { mesh: builtInMesh(10202) }));
  place('hero.outfit.json', JSON.stringify({ body: 'body.glb', parts: ['legs.glb'] }));
  copyFiles(example(''), path.join(folder, 'my-art'));
  return folder;
}

function expectToRun(script, cwd) {
  const env = { ...process.env, PATH: `${path.dirname(program)}:${process.env.PATH}`, JOB: '1' };
  const { status, stderr } = spawnSync('bash', ['-exc', script], { cwd, env, encoding: 'utf8', timeout: 300000 });
  assert.equal(status, 0, stderr);
}

// `scripts/` lines are how this test was started, and a server does not end.
test("the README's commands run", needsShared, () => {
  expectToRun(shellBlocks(read('README.md')).join('').split('\n').filter((line) => /^smelt (?!serve)/.test(line)).join('\n'), standIns());
});

for (const guide of read('docs/guides.md').split('\n## ').slice(1)) {
  test(`the guide runs: ${guide.split('\n')[0]}`, needsShared, () => expectToRun(shellBlocks(guide).join(''), standIns()));
}

test("the guide runs: a team's CI", () => {
  const project = copyFiles(path.join(checkout, 'examples/lighthouse/art'), tempFolder());
  const guide = read('docs/teams.md').split("## A team's CI")[1];
  fs.writeFileSync(path.join(project, 'smelt.json'), JSON.stringify({ ...JSON.parse(guide.match(/```json([^]*?)```/)[1]), remoteCache: tempFolder() }));
  expectToRun(`export XDG_CACHE_HOME='${tempFolder()}'\n${shellBlocks(guide).join('')}`, project);
});
