import type { ComponentChildren, JSX } from 'preact';

const ICONS = {
  model: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9',
  texture: 'M4 5h16v14H4zM4 16l5-5 4 4 3-3 4 4M15 9h.01',
  atlas: 'M4 4h7v9H4zM14 4h6v5h-6zM14 12h6v8h-6zM4 16h7v4H4z',
  other: 'M6 3h8l4 4v14H6zM14 3v4h4',
  audio: 'M4 10v4M8 6v12M12 9v6M16 4v16M20 10v4',
  font: 'M5 19l6-14h2l6 14M8 14h8',
  environment: 'M3 17h18M7 17a5 5 0 0110 0M12 6v3M5 10l2 2M19 10l-2 2',
  overview: 'M4 4h16v16H4zM13 4v16M4 13h9M13 10h7',
  search: 'M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l4 4',
  back: 'M15 5l-7 7 7 7',
  close: 'M6 6l12 12M18 6L6 18',
  theme: 'M12 4a8 8 0 100 16 8 8 0 000-16zM12 4v16M12 9l5-2.5M12 13l7.5-3.5M12 17l7.5-3.5',
  reimport: 'M19 12a7 7 0 11-2.5-5.4M19 4v4h-4',
  undo: 'M5 12a7 7 0 102.5-5.4M5 4v4h4',
  play: 'M8 5l11 7-11 7z',
  pause: 'M9 5v14M15 5v14',
  error: 'M12 4a8 8 0 100 16 8 8 0 000-16zM9.5 9.5l5 5M14.5 9.5l-5 5',
  warning: 'M12 4l9 16H3zM12 10v4M12 17h.01',
  note: 'M12 4a8 8 0 100 16 8 8 0 000-16zM12 11v5M12 8h.01',
};

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d={ICONS[name]} /></svg>;
}

interface ChoiceProps<Value> {
  label: string;
  options: readonly (readonly [Value, ComponentChildren])[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A row of radio buttons that looks like one control. */
export function Choice<Value>({ label, options, value, onChange }: ChoiceProps<Value>): JSX.Element {
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label>
          <input type="radio" name={label} checked={option === value} onChange={() => onChange(option)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

export function Select<Value>({ label, options, value, onChange }: ChoiceProps<Value>): JSX.Element {
  const pick = (index: number): void => options[index] && onChange(options[index][0]);
  return (
    <label class="select">
      <span>{label}</span>
      <select aria-label={label} onChange={(event) => pick(event.currentTarget.selectedIndex)}>
        {options.map(([option, text]) => <option selected={option === value}>{text}</option>)}
      </select>
    </label>
  );
}

export function Toggle({ label, on, disabled, onChange }: { label: string; on: boolean; disabled?: boolean; onChange: (on: boolean) => void }): JSX.Element {
  return <button type="button" aria-pressed={on} disabled={disabled} onClick={() => onChange(!on)}>{label}</button>;
}

export function Facts({ items }: { items: [string, ComponentChildren][] }): JSX.Element {
  return <dl class="facts">{items.map(([name, value]) => <div><dt>{name}</dt><dd>{value}</dd></div>)}</dl>;
}
