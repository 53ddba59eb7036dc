// From a pointer on a sheet to a sprite's pivot and borders. Points are in the sheet's pixels.
import type { SpriteShape } from '../runtime/src/index.js';

export interface Point {
  x: number;
  y: number;
}

type Side = 'l' | 'r' | 't' | 'b';

const OPPOSITE = { l: 'r', r: 'l', t: 'b', b: 't' } as const;
const NO_BORDER = { l: 0, r: 0, t: 0, b: 0 };

const clamped = (value: number, most: number): number => Math.min(Math.max(value, 0), most);

const insetsOf = ({ rect }: SpriteShape, { x, y }: Point): Record<Side, number> => ({ l: x - rect.x, r: rect.x + rect.w - x, t: y - rect.y, b: rect.y + rect.h - y });

export const shapeAt = <Shape extends SpriteShape>(shapes: Shape[], point: Point): Shape | undefined => shapes.find((shape) => Math.min(...Object.values(insetsOf(shape, point))) >= 0);

export function nearestSide(shape: SpriteShape, point: Point): Side {
  const insets = insetsOf(shape, point);
  const distanceTo = (side: Side): number => Math.abs(insets[side] - (shape.border?.[side] ?? 0));
  return (['l', 'r', 't', 'b'] as const).reduce((best, side) => (distanceTo(side) < distanceTo(best) ? side : best));
}

/** It snaps to the edges and the middle, and else to whole pixels. */
export function withPivotAt<Shape extends SpriteShape>(shape: Shape, point: Point): Shape {
  const shareOf = (inset: number, side: number): number =>
    [0, 0.5, 1].find((mark) => Math.abs(clamped(inset, side) / side - mark) < 0.04) ?? Number((Math.round(inset) / side).toFixed(4));
  const { l, t } = insetsOf(shape, point);
  return { ...shape, pivot: { x: shareOf(l, shape.rect.w), y: shareOf(t, shape.rect.h) } };
}

export function withBorderAt<Shape extends SpriteShape>(shape: Shape, side: Side, point: Point): Shape {
  const border = shape.border ?? NO_BORDER;
  const room = (side === 'l' || side === 'r' ? shape.rect.w : shape.rect.h) - border[OPPOSITE[side]];
  return { ...shape, border: { ...border, [side]: clamped(Math.round(insetsOf(shape, point)[side]), room) } };
}

/** An SVG path along the far edges of the cells. */
export function gridLines([across = 1, down = 1]: number[], { margin = 0, spacing = 0 }, width: number, height: number): string {
  const edges = (cell: number, side: number): number[] => Array.from({ length: (side - margin + spacing) / (cell + spacing) }, (_, i) => margin + cell + i * (cell + spacing));
  return [...edges(across, width).map((x) => `M${x} 0V${height}`), ...edges(down, height).map((y) => `M0 ${y}H${width}`)].join('');
}
