import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { hashesOf } from './team.mjs';
import { checkout, copyFiles, program, smelt, tempFolder } from './workspace.mjs';

// Many small files make it likely that a kill lands in the middle of writing.
function freshProject() {
  const project = copyFiles(path.join(checkout, 'examples/lighthouse'), tempFolder(), (file) => !/^dist\/|\.meta\.json$/.test(file));
  for (let i = 0; i < 300; i++) fs.writeFileSync(path.join(project, `art/audio/${i}.m4a`), `RIFF ${i}`);
  return project;
}

const stateOf = (project) => ['art', 'dist'].map((folder) => hashesOf(path.join(project, folder)));
const startBuild = (project, ...args) => spawn(program, ['build', project, '--quiet', ...args], { stdio: 'inherit' });

const reference = freshProject();
const started = performance.now();
smelt('build', reference, '-j', '1');
const duration = performance.now() - started;
const clean = stateOf(reference);

test('after kill -9 at any moment, the next build gives the bytes of a clean one', async () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (let round = 0; round < 8; round++) {
    const project = freshProject();
    for (let kills = 0; kills < 4; kills++) {
      const build = startBuild(project, '-j', '8');
      setTimeout(() => build.kill('SIGKILL'), random() ** 2 * duration);
      await once(build, 'exit');
    }
    smelt('build', project);
    assert.deepEqual(stateOf(project), clean);
  }
});

test('builds at once, into one folder and into two, give the bytes of a clean one', async () => {
  const [project, other] = [freshProject(), tempFolder()];
  const builds = [startBuild(project), startBuild(project, '-j', '8'), startBuild(project, '-o', other)];
  assert.deepEqual(await Promise.all(builds.map((build) => once(build, 'exit'))), Array(3).fill([0, null]));
  assert.deepEqual(stateOf(project), clean);
  assert.deepEqual(hashesOf(other), clean[1]);
  assert.equal(smelt('build', project).built, 0);
});
