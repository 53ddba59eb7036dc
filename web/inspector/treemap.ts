// Bruls, Huizing and van Wijk, "Squarified Treemaps", 2000.
import { sum } from './format.js';

export interface Box {
  x: number;
  y: number;
  w: number;
  h: number;
}

/** Cuts `box` into one box for each weight, as near to squares as it can. The weights must fall, and be above 0. */
export function squarify(weights: number[], box: Box): Box[] {
  const scale = (box.w * box.h) / sum(weights);
  const boxes: Box[] = [];
  let { x, y, w, h } = box;
  while (boxes.length < weights.length) {
    const areas = weights.slice(boxes.length).map((weight) => weight * scale);
    const side = Math.min(w, h);
    const worstShape = (length: number): number => {
      const depth = sum(areas.slice(0, length)) / side;
      return Math.max((areas[0] ?? 0) / depth ** 2, depth ** 2 / (areas[length - 1] ?? 1));
    };
    let length = 1;
    while (length < areas.length && worstShape(length + 1) <= worstShape(length)) length++;
    const depth = sum(areas.slice(0, length)) / side;
    let along = 0;
    for (const area of areas.slice(0, length)) {
      boxes.push(w >= h ? { x, y: y + along, w: depth, h: area / depth } : { x: x + along, y, w: area / depth, h: depth });
      along += area / depth;
    }
    if (w >= h) [x, w] = [x + depth, w - depth];
    else [y, h] = [y + depth, h - depth];
  }
  return boxes;
}
