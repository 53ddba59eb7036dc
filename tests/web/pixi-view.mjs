// Runs in the page: draws sprites with stock PixiJS.
import { Application, Assets, Sprite, extensions, loadKTX2, setKTXTranscoderPath } from '/modules/pixi.js/dist/pixi.mjs';

const transcoder = `${location.origin}/modules/pixi.js/transcoders/ktx/libktx`;
extensions.add(loadKTX2);
setKTXTranscoderPath({ jsUrl: `${transcoder}.js`, wasmUrl: `${transcoder}.wasm` });

/** Draws the named frames in a row of cells, each with its pivot at its cell's centre. */
export async function drawFrames(url, names, cell, background) {
  const app = new Application();
  await app.init({ width: cell * names.length, height: cell, background, preserveDrawingBuffer: true, autoStart: false });
  const sheet = await Assets.load(url);
  const textures = Object.assign({}, ...[sheet, ...sheet.linkedSheets].map((each) => each.textures));
  names.forEach((name, i) => app.stage.addChild(new Sprite(textures[name])).position.set(cell * (i + 0.5), cell / 2));
  app.render();
  const result = { picture: app.canvas.toDataURL(), borders: names.map((name) => textures[name].defaultBorders ?? null) };
  await Assets.unload(url);
  return result;
}
