// What the page can do about a finding: change a setting, or lead to the one that needs a value.
import type { Message } from './api.js';

export interface Fix {
  block: string;
  name: string;
  /** Undefined if the artist must choose it. Null takes the asset's own value away. */
  value?: unknown;
}

const BY_CODE: Record<string, Fix> = {
  'texture.lossy-blocks': { block: 'texture', name: 'format', value: 'png' },
  'texture.scaled': { block: 'texture', name: 'maxSize' },
  'atlas.sprite-too-large': { block: '', name: 'pageSize' },
  'atlas.overflow': { block: '', name: 'maxPages', value: null },
  'atlas.unknown-member': { block: '', name: 'members' },
  'atlas.empty': { block: '', name: 'members' },
  'lod.ratio-missed': { block: 'model', name: 'aggressiveSimplify', value: true },
  'lod.authored-unused': { block: 'model', name: 'lodCount' },
  'lod.out-of-order': { block: 'model', name: 'lodRatios' },
  'doctor.triangle-budget': { block: 'model', name: 'lodRatios' },
  'doctor.draw-call-budget': { block: 'model', name: 'level', value: true },
  'doctor.gpu-budget': { block: 'texture', name: 'maxSize' },
  'audio.too-quiet': { block: 'audio', name: 'loudness' },
  'audio.channels': { block: 'audio', name: 'mono', value: true },
  'font.atlas-characters': { block: 'font', name: 'ranges' },
  'font.glyph-too-large': { block: 'font', name: 'size' },
  'sky.layout': { block: 'environment', name: 'layout' },
  'sprite.grid': { block: 'slice', name: 'cell' },
};

const DOCTORS_FLAG = / ?Fix: (.*)$/;

export function fixOf({ code, advice }: Message): Fix | undefined {
  const flag = DOCTORS_FLAG.exec(advice)?.[1]?.match(/^--(fix[\w-]*|scale-to|lightmap-uv|unlit)\b/)?.[1];
  if (!flag) return Object.hasOwn(BY_CODE, code) ? BY_CODE[code] : undefined;
  const name = flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  return { block: 'doctor', name, value: name === 'scaleTo' ? undefined : true };
}

/** The doctor names a flag, which a button stands for here. */
export const adviceOf = ({ advice }: Message): string => advice.replace(DOCTORS_FLAG, '');

export const patchOfFix = ({ block, name, value }: Fix): object => (block ? { [block]: { [name]: value } } : { [name]: value });

export const fieldId = (block: string, name: string): string => `setting-${block}-${name}`;

/** Unfolds the form as far as it must. */
export function focusField({ block, name }: Fix): void {
  const field = document.getElementById(fieldId(block, name));
  for (let fold = field?.closest('details'); fold; fold = fold.parentElement?.closest('details')) fold.open = true;
  field?.focus();
}
