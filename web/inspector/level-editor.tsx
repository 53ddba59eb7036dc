import type { JSX } from 'preact';
import { Icon } from './controls.js';

/** Each as the text of its setting: numbers with commas between them, or `auto`. */
export interface Levels {
  lodRatios: string;
  lodDistances: string;
  lodCount: string;
}

interface Props {
  levels: Levels;
  /** What the model has now, which stands in where a setting is `auto`. */
  shipped?: { lodRatios: number[]; lodDistances: number[] };
  onChange: (changes: Partial<Levels>) => void;
}

const USUAL_RATIOS = [1, 0.4, 0.15];
const MOST_LEVELS = 16;

const itemsOf = (text: string): string[] | undefined => (text === 'auto' || !text ? undefined : text.split(',').map((item) => item.trim()));
const scaled = (text: string, factor: number): string => (text.trim() && Number.isFinite(Number(text)) ? String(Number((Number(text) * factor).toPrecision(4))) : text);

/** The three settings that make the levels of detail, as one table. */
export function LevelEditor({ levels, shipped, onChange }: Props): JSX.Element {
  const listed = itemsOf(levels.lodRatios) ?? (shipped?.lodRatios ?? USUAL_RATIOS).map((ratio) => ratio.toFixed(2));
  const ratios = listed.slice(0, Number(levels.lodCount) || undefined);
  const distances = itemsOf(levels.lodDistances);
  const measured = (level: number): number => Math.round(shipped?.lodDistances[level] ?? 50 * level ** 2);
  const change = (newRatios: string[], newDistances?: string[]): void =>
    onChange({ lodRatios: newRatios.join(', '), lodCount: String(newRatios.length), ...(newDistances && { lodDistances: newDistances.join(', ') }) });
  const withItem = (list: string[], level: number, text: string): string[] => list.map((item, i) => (i === level ? text.replace(',', '.') : item));
  const without = (list: string[], level: number): string[] => list.filter((_, i) => i !== level);
  const allDistances = ratios.map((_, level) => distances?.[level] ?? String(measured(level)));

  return (
    <div class="levels">
      <table aria-label="Levels of detail">
        <thead><tr><th>Level</th><th>Triangles, %</th><th>From, m</th><td /></tr></thead>
        <tbody>
          {ratios.map((ratio, level) => (
            <tr key={level}>
              <th scope="row">LOD {level}</th>
              <td>
                <input type="text" inputMode="decimal" aria-label={`Triangles of LOD ${level}`} value={scaled(ratio, 100)}
                  onChange={({ currentTarget }) => change(withItem(ratios, level, scaled(currentTarget.value.replace(',', '.'), 0.01) || ratio))} />
              </td>
              <td>
                {level > 0 && (
                  <input type="text" inputMode="decimal" aria-label={`Distance of LOD ${level}`} placeholder="auto" value={distances?.[level] ?? ''}
                    onChange={({ currentTarget: { value } }) => (value ? change(ratios, withItem(allDistances, level, value)) : onChange({ lodDistances: 'auto' }))} />
                )}
              </td>
              <td>
                {level > 0 && (
                  <button type="button" class="bare" aria-label={`Remove LOD ${level}`} onClick={() => change(without(ratios, level), distances && without(allDistances, level))}><Icon name="close" /></button>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div class="actions">
        <button type="button" disabled={ratios.length >= MOST_LEVELS}
          onClick={() => change([...ratios, scaled(ratios.at(-1) ?? '1', 0.4)], distances && [...allDistances, String(2 * Number(allDistances.at(-1)) || 50)])}>Add a level</button>
        <button type="button" disabled={!itemsOf(levels.lodRatios) && !distances && !levels.lodCount} onClick={() => onChange({ lodRatios: 'auto', lodDistances: 'auto', lodCount: '' })}>Automatic</button>
      </div>
    </div>
  );
}
