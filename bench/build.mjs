// node bench/build.mjs [ASSETS]: a generated project, built cold, unchanged and after one edit.
// The peer is `find`, which takes the size and date of the same files: the least that any up-to-date check must do.
import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { checkout, program, tempFolder } from '../tests/web/workspace.mjs';
import { measure, printRow } from './measure.mjs';

const count = Number(process.argv[2] ?? 10000);
const project = tempFolder();
const boat = fs.readFileSync(path.join(checkout, 'examples/lighthouse/art/models/boat.glb'));

function imageOf(seed) {
  const image = new PNG({ width: 8, height: 8 });
  image.data.fill(255).writeUIntLE(seed, 0, 3);
  return PNG.sync.write(image);
}

// One in twenty is a model, one in five a sound, and the rest are images.
for (let i = 0; i < count; i++) {
  const pack = path.join(project, `pack${Math.floor(i / 100)}`);
  const [name, bytes] = i % 100 === 1 ? ['textures/planks.png', imageOf(i)]
    : i % 20 === 0 ? [`models/${i}.glb`, boat]
    : i % 5 === 2 ? [`audio/${i}.wav`, `RIFF ${i}`] : [`textures/${i}.png`, imageOf(i)];
  fs.mkdirSync(path.dirname(path.join(pack, name)), { recursive: true });
  fs.writeFileSync(path.join(pack, name), bytes);
}

const build = [program, 'build', project];
const cold = measure(build, { runs: 1 });
const second = measure(build, { runs: 1 });
const unchanged = measure(build, { runs: 5 });
let edits = count;
const edited = measure(build, { before: () => fs.writeFileSync(path.join(project, 'pack0/textures/3.png'), imageOf(edits++)) });
const find = measure(['find', project, '-name', '.smelt', '-prune', '-o', '-printf', '%s %T@'], { runs: 5 });
console.log(`${count} assets`);
for (const [label, figures] of Object.entries({ find, cold, second, unchanged, 'one image edited': edited })) printRow(label, figures, find);
