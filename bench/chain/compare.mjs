// node bench/chain/compare.mjs BASISU [MAX_SIZE]: a cold build of the corpus's glTF models and images, beside the chain
// of tools that smelt replaces. Needs `npm ci` in this folder. Takes about 20 minutes, nearly all of them the peer's.
import fs from 'node:fs';
import path from 'node:path';
import sharp from 'sharp';
import { readGlb } from '../../tests/web/glb.mjs';
import { checkout, copyFiles, filesBelow, judge, program, shared, tempFolder } from '../../tests/web/workspace.mjs';
import { measure, printRow } from '../measure.mjs';

const [basisu, maxSize = '2048'] = process.argv.slice(2);
const [project, work] = [tempFolder(), tempFolder()];
const [sources, ours, theirs] = [path.join(project, 'art'), path.join(work, 'smelt'), path.join(work, 'chain')];
// glTF-Transform fails to simplify the points of one model.
for (const folder of ['gltf', 'rigs', 'textures'])
  copyFiles(path.join(shared, 'corpus', folder), path.join(sources, folder), (name) => /\.(glb|gltf|vrm|bin|png|jpe?g)$/.test(name) && !name.includes('PrimitiveModes'));
fs.writeFileSync(path.join(project, 'smelt.json'), JSON.stringify({ source: 'art', defaults: [{ match: '**', texture: { format: 'ktx2-uastc', uastcRdoLambda: 1, maxSize: Number(maxSize) }, model: { lodCount: 3 } }] }));
fs.mkdirSync(theirs);

// smelt runs before and after the chain, so that a change in the machine's load touches both.
const build = () => measure([program, 'build', project, '-o', ours, '--frozen', '--cache', tempFolder()],
  { runs: 1, before: () => fs.rmSync(ours, { recursive: true, force: true }) });
const before = build();
const chain = measure([process.execPath, path.join(checkout, 'bench/chain/chain.mjs'), basisu, sources, theirs, maxSize], { runs: 1 });
const after = build();
const smelt = Object.fromEntries(Object.keys(before).map((key) => [key, (before[key] + after[key]) / 2]));
printRow('smelt', smelt);
printRow('the chain', chain, smelt);

for (const [name, folder] of Object.entries({ smelt: ours, 'the chain': theirs })) {
  const megabytes = (keep) => (filesBelow(folder).filter(keep).reduce((sum, file) => sum + fs.statSync(path.join(folder, file)).size, 0) / 1e6).toFixed(2);
  console.log(`${name}: ${megabytes(() => true)} MB, of which ${megabytes((file) => file.endsWith('.ktx2'))} in textures`);
}

function ourFileFor({ file, material, slot }) {
  if (!slot) return path.join(ours, `${file}~uastc.ktx2`);
  const json = readGlb(path.join(ours, `${file}.processed.glb`));
  const namesakes = json.materials.filter(({ name = '' }) => name === material);
  const index = namesakes.length === 1 ? { ...namesakes[0], ...namesakes[0].pbrMetallicRoughness }[slot]?.index : undefined;
  if (index === undefined) return undefined;
  return path.join(ours, path.dirname(file), decodeURIComponent(json.images[json.textures[index].extensions.KHR_texture_basisu.source].uri));
}

// Only images that neither resizes, so that both are measured against the very source.
const references = tempFolder();
for (const use of JSON.parse(fs.readFileSync(`${theirs}-originals/uses.json`))) {
  const [source, shipped, png] = [sharp(`${theirs}-originals/${use.shipped}`), ourFileFor(use), path.join(references, `${use.shipped}.png`)];
  const { width, height } = await source.metadata();
  if (!shipped || fs.existsSync(png) || width % 4 || height % 4 || Math.max(width, height) > maxSize) continue;
  await source.toColourspace('srgb').png().toFile(png);
  fs.copyFileSync(shipped, `${png}.smelt`);
  fs.copyFileSync(path.join(theirs, use.shipped), `${png}.chain`);
}
const [mine, other] = ['smelt', 'chain'].map((name) => JSON.parse(judge('ktx2-score.mjs', references, '--json', '--run', `cp {in}.${name} {out}`).stdout).images);
// A lossless result counts as 99 dB, which would swamp the mean.
const pairs = mine.map((image, i) => [image.psnr, other[i].psnr]).filter((pair) => Math.max(...pair) < 99);
const mean = (i) => (pairs.reduce((sum, pair) => sum + pair[i], 0) / pairs.length).toFixed(2);
console.log(`PSNR over ${pairs.length} images: smelt ${mean(0)} dB, the chain ${mean(1)} dB; smelt's worst is ${Math.min(...pairs.map(([a, b]) => a - b)).toFixed(2)} dB from the chain's`);
