import { BitmapFont, Cache, Texture, bitmapFontXMLStringParser } from 'pixi.js';
import type { Assets } from './assets.js';
import { AssetError, checkedFetch } from './error.js';
import type { Ktx2Decoder } from './pixi-ktx2.js';
import { LiveSource, loadPicture } from './pixi-texture.js';

let installed = 0;

/** Installs one version of a font's atlas, under a family name of its own. */
export async function installBitmapFont(assets: Assets, guid: string, decoder: Ktx2Decoder): Promise<BitmapFont> {
  const { path, font: { atlas } = {} } = assets.resolve(guid, 'font');
  if (!atlas) throw new AssetError('asset.type', path, 'has no atlas. Set "font": { "atlas": "bitmap" }, or "sdf".');
  const [xml, ...pictures] = await Promise.all([
    checkedFetch(assets.fileUrl(atlas.file)).then((response) => response.text()),
    ...atlas.pages.map((page) => loadPicture({ url: assets.fileUrl(page) }, decoder)),
  ]);
  const data = { ...bitmapFontXMLStringParser.parse(xml), fontFamily: `smelt-font-${++installed}` };
  const font = new BitmapFont({ data, textures: pictures.map((picture) => new Texture({ source: new LiveSource().adopt(picture) })) });
  Cache.set(`${font.fontFamily}-bitmap`, font);
  return font;
}

/** A text whose style is a copy still draws with the pages, so they only leave the GPU. */
export function uninstallBitmapFont(font: BitmapFont): void {
  Cache.remove(`${font.fontFamily}-bitmap`);
  for (const { texture } of font.pages) texture.source.unload();
}
