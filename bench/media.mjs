// node bench/media.mjs FILE...
// Builds sounds, fonts and panoramas with default settings, and holds each result against its source in Chromium.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openPage, psnrOnModel, toPicture, urlOf } from '../tests/web/browser.mjs';
import { program, tempFolder } from '../tests/web/workspace.mjs';
import { measure } from './measure.mjs';

const ROUGHNESSES = [0, 0.25, 0.5, 0.75, 1];
const TEXT = 'Five quacking zephyrs jolt my wax bed, 0123';

const folder = tempFolder();
process.argv.slice(2).forEach((file, i) => fs.copyFileSync(file, path.join(folder, `${i}-${path.basename(file)}`)));
execFileSync(program, ['build', folder, '--quiet']);
const page = await openPage(folder);
const view = (name, file, ...args) => page.call('media-view.mjs', name, urlOf(file), ...args);

const judges = {
  async audio(source, { files: [file], audio: { sampleRate } }) {
    const [before, after] = [await view('decodeSound', source, sampleRate), await view('decodeSound', `dist${file}`, sampleRate)];
    return `${after.length - before.length} samples longer`;
  },
  font: async (source, { files: [file] }) => ((await view('drawText', source, TEXT)) === (await view('drawText', `dist${file}`, TEXT)) ? 'the same pixels' : 'other pixels'),
  async environment(source, { environment: { variants } }) {
    const [theirs, ours] = [await view('drawSpheres', source, ROUGHNESSES), await view('drawSpheres', `dist${variants.uastc.ibl}`, ROUGHNESSES)];
    const scores = ROUGHNESSES.map((_, i) => psnrOnModel(toPicture(ours[i], `${source}-ours-${i}`), toPicture(theirs[i], `${source}-three-${i}`)).toFixed(1));
    const { cpu } = measure([program, 'sky', path.join(folder, source), '-o', tempFolder(), '--force'], { runs: 1 });
    return `${scores.join(' ')} dB, ${cpu.toFixed(2)} s of CPU`;
  },
};

const totals = {};
for (const entry of JSON.parse(fs.readFileSync(path.join(folder, 'dist/assets.manifest.json'))).assets.filter(({ type }) => type in judges)) {
  const source = entry.path.slice(1);
  const sizeOf = (file) => fs.statSync(path.join(folder, file)).size;
  const [before, after] = [sizeOf(source), entry.files.reduce((sum, file) => sum + sizeOf(`dist${file}`), 0)];
  totals[entry.type] = [before, after].map((bytes, i) => bytes + (totals[entry.type]?.[i] ?? 0));
  console.log(`${source}: ${before} bytes, × ${(after / before).toFixed(3)}; ${await judges[entry.type](source, entry)}`);
}
for (const [type, [before, after]] of Object.entries(totals)) console.log(`${type}: ${before} bytes, × ${(after / before).toFixed(3)}`);
await page.close();
