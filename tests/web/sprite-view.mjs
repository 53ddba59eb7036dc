// Runs in the browser: a built spritesheet's animation, and a built bitmap font, in stock PixiJS and Phaser.
const loadPixi = () => import('/modules/pixi.js/dist/pixi.min.mjs');

async function startPhaser(width, height, preload) {
  const Phaser = await import('/tests/node_modules/phaser/dist/phaser.esm.min.js');
  return new Promise((resolve) => new Phaser.Game({
    type: Phaser.WEBGL, width, height, transparent: true, pixelArt: true, banner: false, audio: { noAudio: true }, render: { preserveDrawingBuffer: true },
    scene: { preload() { preload(this.load); }, create() { this.game.loop.stop(); resolve(this); } },
  }));
}

function pictureOfPhaser({ game }) {
  game.renderer.preRender();
  game.scene.render(game.renderer);
  game.renderer.postRender();
  return game.canvas.toDataURL();
}

/** A picture at each of those times, in milliseconds. */
export async function playInPixi(sheetUrl, name, [width, height], times) {
  const PIXI = await loadPixi();
  const app = new PIXI.Application();
  await app.init({ width, height, backgroundAlpha: 0, autoStart: false, preserveDrawingBuffer: true });
  const { data, textures } = await PIXI.Assets.load(sheetUrl);
  const sprite = app.stage.addChild(new PIXI.AnimatedSprite(data.animations[name].map((frame) => ({ texture: textures[frame], time: data.frames[frame].duration })), false));
  sprite.anchor.set(0);
  sprite.play();
  return times.map((time, i) => {
    sprite.update({ deltaTime: (time - (times[i - 1] ?? 0)) * 0.06 });
    app.render();
    return app.canvas.toDataURL();
  });
}

export async function playInPhaser(key, imageUrl, sheetUrl, name, [width, height], times) {
  const scene = await startPhaser(width, height, (load) => load.atlas(key, imageUrl, sheetUrl).animation(`${key}-animations`, sheetUrl));
  const sprite = scene.add.sprite(0, 0, key).play(name);
  return times.map((time, i) => {
    for (let now = times[i - 1] ?? 0; now < time; now++) sprite.anims.update(now, 1);
    sprite.setOrigin(0);
    return pictureOfPhaser(scene);
  });
}

/** White text, with its width. */
export async function writeInPixi(fontUrl, text, fontSize) {
  const PIXI = await loadPixi();
  const app = new PIXI.Application();
  await app.init({ width: 400, height: 100, backgroundAlpha: 0, autoStart: false, preserveDrawingBuffer: true });
  const { fontFamily } = await PIXI.Assets.load(fontUrl);
  const { width } = app.stage.addChild(new PIXI.BitmapText({ text, style: { fontFamily, fontSize, fill: 'white' } }));
  app.render();
  const picture = app.canvas.toDataURL();
  await PIXI.Assets.unload(fontUrl);
  return { width, picture };
}

export async function writeInPhaser(pageUrl, fontUrl, text) {
  const scene = await startPhaser(400, 100, (load) => load.bitmapFont('font', pageUrl, fontUrl));
  return { width: scene.add.bitmapText(0, 0, 'font', text).width, picture: pictureOfPhaser(scene) };
}

export async function measureText(url, text, size) {
  document.fonts.add(await new FontFace('measured', `url("${url}")`).load());
  const context = Object.assign(Object.assign(document.createElement('canvas'), { width: 400, height: 100 }).getContext('2d'), { font: `${size}px measured` });
  context.fillText(text, 0, size);
  return { width: context.measureText(text).width, picture: context.canvas.toDataURL() };
}
