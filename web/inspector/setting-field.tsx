import type { JSX } from 'preact';
import type { Field, Schema } from './api.js';
import { Icon } from './controls.js';
import { label } from './format.js';

const itemsOf = (schema: Schema): Schema | undefined => (schema.anyOf?.[0] ?? schema).items;
// Globs hold commas, so free text takes a line for each item.
const takesLines = (schema: Schema): boolean => itemsOf(schema)?.type === 'string';

export function toText(schema: Schema, value: unknown): string {
  return Array.isArray(value) ? value.join(takesLines(schema) ? '\n' : ', ') : String(value ?? '');
}

/** What does not parse stays text, for the server to refuse in its own words. */
export function fromText(schema: Schema, text: string): unknown {
  const items = itemsOf(schema);
  const word = text.trim();
  if (schema.anyOf?.some((other) => other.enum?.includes(word))) return word;
  if (items) return word.split(takesLines(schema) ? '\n' : /[\s,;]+/).filter((item) => item.trim()).map((item) => fromText(items, item));
  if (!word) return null;
  if (schema.anyOf?.[0]) return fromText(schema.anyOf[0], word);
  if (schema.type === 'boolean') return word === 'true' ? true : word === 'false' ? false : word;
  return (schema.type === 'number' || schema.type === 'integer') && Number.isFinite(Number(word)) ? Number(word) : word;
}

function rangeOf(schema: Schema): string {
  const { minimum, maximum } = schema.anyOf?.[0] ?? schema;
  return minimum !== undefined && maximum !== undefined && `${minimum}${maximum}`.length <= 10 ? `${minimum} to ${maximum}` : 'none';
}

interface Props {
  id: string;
  field: Field;
  text: string;
  /** The asset has a value of its own, which can be taken back. */
  overridden: boolean;
  onChange: (text: string | null) => void;
}

function Input({ id, field: { schema }, text, onChange }: Props): JSX.Element {
  const common = { id, 'aria-describedby': `${id}-help` };
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => onChange(currentTarget.value);
  if (schema.type === 'boolean') return <input {...common} type="checkbox" checked={text === 'true'} onChange={(event) => onChange(String(event.currentTarget.checked))} />;
  if (schema.enum) return <select {...common} value={text} onChange={onInput}>{[...new Set([...schema.enum, text])].map((each) => <option>{each}</option>)}</select>;
  if (takesLines(schema)) return <textarea {...common} rows={3} spellcheck={false} value={text} onInput={onInput} />;
  const numeric = schema.type === 'number' || schema.type === 'integer';
  return <input {...common} type="text" inputMode={numeric ? 'decimal' : 'text'} autocomplete="off" spellcheck={false} placeholder={rangeOf(schema)} value={text} onInput={onInput} />;
}

export function SettingField(props: Props): JSX.Element {
  const { id, field: { name, schema, profile }, overridden, onChange } = props;
  const words = schema.anyOf?.flatMap((other) => other.enum ?? []) ?? itemsOf(schema)?.enum;
  return (
    <div class={`field ${overridden ? 'overridden' : ''}`}>
      <label for={id} title={name}>{label(name)}</label>
      {overridden && (
        <button type="button" class="bare" aria-label={`Reset ${label(name)}`} title="Follow the project again" onClick={() => {
          onChange(null);
          document.getElementById(id)?.focus();
        }}><Icon name="undo" /></button>
      )}
      <Input {...props} />
      <p id={`${id}-help`}>
        {schema.description}{words && (schema.anyOf ? `, or ${words.join(', ')}` : `: ${words.join(', ')}`)}
        {profile !== undefined && <b> · The profile says {toText(schema, profile) || 'none'}.</b>}
      </p>
    </div>
  );
}
