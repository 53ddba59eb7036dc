import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { solidPng } from '../web/glb.mjs';
import { makeProject } from '../web/server.mjs';
import { filesBelow, needsShared, shared, tempFolder } from '../web/workspace.mjs';
import { needs, runOn, runnerOf } from './targets.mjs';

const onWindows = needs('windows-x64');
const run = (...args) => runOn('windows-x64', args);
const windowsPath = (file) => `Z:${file.replaceAll('/', '\\')}`;
const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n';

/** A program that keeps a file open, as editors do, until it gets a line. */
function holderProgram() {
  const program = path.join(tempFolder(), 'hold.exe');
  const input = '#include <stdio.h>\nint main(int n, char** w) { fopen(w[1], "rb"); puts("held"); fflush(stdout); return !getchar(); }';
  execFileSync('x86_64-w64-mingw32-gcc-posix', ['-xc', '-', '-o', program], { input });
  return program;
}

test('a project builds by its drive, by the long form of its path, and on a share', onWindows, () => {
  const project = makeProject({ 'art/a.obj': TRIANGLE, 'art/b.png': solidPng([1, 2, 3, 255]) });
  const shares = path.join(path.dirname(runnerOf('wine')), '../../../build/wine/dosdevices/unc/studio');
  fs.rmSync(shares, { recursive: true, force: true });
  fs.mkdirSync(shares, { recursive: true });
  fs.symlinkSync(project.folder, path.join(shares, 'assets'));
  for (const folder of [windowsPath(project.folder), `\\\\?\\${windowsPath(project.folder)}`, '\\\\studio\\assets']) {
    fs.rmSync(project.at('art/dist'), { recursive: true, force: true });
    assert.equal(run('build', `${folder}\\art\\`).status, 0, folder);
    assert.deepEqual(project.json('art/dist/assets.manifest.json').assets.map((asset) => asset.path).filter((name) => !name.includes('assets/')), ['/a.obj', '/b.png']);
  }
  assert.equal(run('convert', `${windowsPath(project.folder)}\\**\\*.OBJ`, '-o', `${windowsPath(project.folder)}\\out\\`).status, 0);
  assert.deepEqual(filesBelow(project.at('out')), ['a.glb']);
});

test('an output that another program holds fails by name, stays whole, and is written once it is free', onWindows, async () => {
  const project = makeProject({ 'a.obj': TRIANGLE, 'a.glb': 'held' });
  const convert = () => run('convert', project.at('a.obj'), '-o', project.at('a.glb'));
  const holder = spawn(runnerOf('wine'), [holderProgram(), windowsPath(project.at('a.glb'))], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'data');
  const { status, messages } = convert();
  holder.stdin.end('\n');
  await once(holder, 'close');
  assert.deepEqual([status, messages[0].text, fs.readdirSync(project.folder)], [1, 'cannot write: another program has it open', ['a.glb', 'a.obj']]);
  assert.match(project.text('a.glb'), /^held/);
  assert.equal(convert().status, 0);
});

test('a name that Windows forbids is refused, and makes no hidden stream', onWindows, () => {
  const project = makeProject({ 'a.obj': TRIANGLE });
  const { status, messages } = run('convert', project.at('a.obj'), '-o', project.at('a.obj:b.glb'));
  assert.deepEqual([status, messages[0].text, fs.readdirSync(project.folder)], [1, 'cannot write: this system does not allow the name', ['a.obj']]);
});

test('the Oodle library is looked for in an Unreal install', { skip: onWindows.skip || needsShared.skip }, () => {
  const install = makeProject({ 'Engine/Binaries/DotNET/AutomationTool/oo2core_9_win64.dll': 'no library' });
  const folder = path.join(shared, 'corpus/unreal/ue54-kaykit');
  const texts = filesBelow(folder).filter((file) => file.endsWith('.uasset')).slice(0, 12).flatMap((file) =>
    run('convert', path.join(folder, file), '--oodle', install.folder, '-o', path.join(tempFolder(), 'a.glb')).messages.map(({ text }) => text));
  assert.match(texts.join('\n'), /does not load: .*AutomationTool\/oo2core_9_win64\.dll/);
});
