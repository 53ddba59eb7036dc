// A bake's key holds a digest of the code that makes its bytes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { makeProject } from './server.mjs';
import { ballGlb, grainyPng } from './art.mjs';
import { checkout, program, tempFolder } from './workspace.mjs';

const libraries = path.join(path.dirname(program), '../src/importers/library_versions.txt');

function digestsOf(source, versions = libraries) {
  const output = path.join(tempFolder(), 'digests.cpp');
  execFileSync('cmake', [`-DSOURCE=${source}`, `-DLIBRARIES=${versions}`, `-DOUTPUT=${output}`, '-P', path.join(checkout, 'cmake/CodeDigests.cmake')]);
  return Object.fromEntries([...fs.readFileSync(output, 'utf8').matchAll(/k(\w+)Code\[\] = "(\w+)"/g)].map(([, name, digest]) => [name, digest]));
}

const built = digestsOf(path.join(checkout, 'src'));

// The digests are all that the keys see of the code, so putting the new ones into a copy stands in for compiling it.
function programWith(digests) {
  const bytes = fs.readFileSync(program);
  for (const [name, digest] of Object.entries(built)) {
    assert.ok(bytes.includes(digest), `the program holds the digest of ${name}`);
    bytes.write(digests[name], bytes.indexOf(digest));
  }
  const copy = path.join(tempFolder(), 'smelt');
  fs.writeFileSync(copy, bytes, { mode: 0o755 });
  return copy;
}

function afterEditing(file) {
  const source = tempFolder();
  fs.cpSync(path.join(checkout, 'src'), source, { recursive: true });
  fs.appendFileSync(path.join(source, file), 'int changed;\n');
  return digestsOf(source);
}

function afterUpgrading(library) {
  const versions = path.join(tempFolder(), 'versions.txt');
  fs.writeFileSync(versions, fs.readFileSync(libraries, 'utf8').replaceAll(library, `${library} newer`));
  return digestsOf(path.join(checkout, 'src'), versions);
}

test('a change to baking code or to a library rebakes the assets that it concerns, and no others', () => {
  const project = makeProject({ 'rock.png': grainyPng(8, 1), 'ball.glb': ballGlb(), 'beep.m4a': 'RIFF' });
  const explained = (smelt) => JSON.parse(execFileSync(smelt, ['build', project.folder, '--json', '--explain'])).explained;
  const rebaked = (digests) => explained(programWith(digests)).map(({ path: asset, reason }) => `${asset}: ${reason}`);
  assert.equal(explained(program).length, 3);
  assert.deepEqual(rebaked(afterEditing('server/routes.cpp')), []);
  assert.deepEqual(rebaked(afterEditing('geometry/simplify.cpp')), ['/ball.glb: smelt was updated']);
  assert.ok(rebaked(afterEditing('bake/texture.cpp')).includes('/rock.png: smelt was updated'));
  assert.deepEqual(rebaked(afterUpgrading('meshoptimizer')), ['/ball.glb: smelt was updated']);
});
