import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { checkout, tempFolder } from '../tests/web/workspace.mjs';

const boat = fs.readFileSync(path.join(checkout, 'examples/lighthouse/art/models/boat.glb'));

export function imageOf(seed) {
  const image = new PNG({ width: 8, height: 8 });
  image.data.fill(255).writeUIntLE(seed, 0, 3);
  return PNG.sync.write(image);
}

/** A temporary project. One asset in twenty is a model, one in five a sound, and the rest are images. */
export function manyAssets(count) {
  const project = tempFolder();
  for (let i = 0; i < count; i++) {
    const pack = path.join(project, `pack${Math.floor(i / 100)}`);
    const [name, bytes] = i % 100 === 1 ? ['textures/planks.png', imageOf(i)]
      : i % 20 === 0 ? [`models/${i}.glb`, boat]
      : i % 5 === 2 ? [`audio/${i}.m4a`, `RIFF ${i}`] : [`textures/${i}.png`, imageOf(i)];
    fs.mkdirSync(path.dirname(path.join(pack, name)), { recursive: true });
    fs.writeFileSync(path.join(pack, name), bytes);
  }
  return project;
}
