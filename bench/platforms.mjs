// node bench/platforms.mjs IMAGE...: the CPU time of default textures on each target of scripts/release, against
// linux-x64, and how long each takes to start. Wine's and Node's own start is part of both.
import path from 'node:path';
import { runnerOf } from '../tests/platforms/targets.mjs';
import { makeProject } from '../tests/web/server.mjs';
import { copyFiles, tempFolder } from '../tests/web/workspace.mjs';
import { measure } from './measure.mjs';

const project = makeProject();
for (const image of process.argv.slice(2)) copyFiles(path.dirname(image), project.folder, (file) => file === path.basename(image));

let native;
for (const target of ['linux-x64', 'windows-x64', 'wasm']) {
  const start = measure([runnerOf(target), '--version'], { runs: 5 });
  const { cpu } = measure([runnerOf(target), 'build', project.folder, '--frozen', '-q', '-o', tempFolder(), '--cache', tempFolder()], { runs: 1 });
  native ??= cpu;
  console.log(target.padEnd(12), `${cpu.toFixed(1)} s of CPU (x${(cpu / native).toFixed(2)}), starts in ${start.wall.toFixed(2)} s`);
}
