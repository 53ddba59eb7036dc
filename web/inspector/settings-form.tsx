import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Field, type Section, applyRule, applySettings, fetchSettings, reimport } from './api.js';
import { fieldId } from './fixes.js';
import { fileName, plural, withLabels } from './format.js';
import { useLoaded } from './hooks.js';
import { LevelEditor, type Levels } from './level-editor.js';
import type { Row } from './rows.js';
import { SettingField, fromText, toText } from './setting-field.js';
import { notify, notifyOfEdit, useStore } from './store.js';

/** What has been typed and not applied, by field id. Null takes the asset's own value away. */
type Draft = Record<string, string | null>;

/** A rule of smelt.json, and the assets that it is meant for. */
export interface Rule {
  match: string;
  members: Row[];
}

// By section, the settings that most assets need, if they need any. All others are under Advanced.
const FIRST: Record<string, string[]> = {
  Use: ['type'],
  Texture: ['format', 'maxSize', 'filter'],
  Fixes: ['fix', 'scaleTo'],
  'Embedded textures': ['maxSize'],
  Packing: ['members', 'pageSize', 'trim'],
  Sound: ['format', 'mono', 'loudness', 'loop'],
  Font: ['format', 'ranges', 'atlas', 'size'],
  Sky: ['layout', 'size'],
};
// An image that a model samples takes these from the model, unless they are set.
const FROM_MODEL = new Set(['wrapS', 'wrapT', 'filter', 'alphaCutoff', 'iccProfile']);

// By path or glob, so that a look at another asset loses nothing.
const drafts = new Map<string, Draft>();

const isFirst = ({ title }: Section, { name }: Field): boolean => FIRST[title]?.includes(name) ?? false;

function patchOf(sections: Section[], draft: Draft): object {
  const patch: Record<string, unknown> = {};
  for (const section of sections) {
    for (const field of section.fields) {
      const text = draft[fieldId(section.block, field.name)];
      if (text === undefined) continue;
      const block = (section.block ? (patch[section.block] ??= {}) : patch) as Record<string, unknown>;
      block[field.name] = text === null ? null : fromText(field.schema, text);
    }
  }
  return patch;
}

/** For one asset, or with a `rule` for all its members, of which `row` is one. */
export function SettingsForm({ row, rule }: { row: Row; rule?: Rule }): JSX.Element {
  const owner = rule ? `${row.kind} ${rule.match}` : row.path;
  const [draft, setDraft] = useState<Draft>(drafts.get(owner) ?? {});
  useEffect(() => void drafts.set(owner, draft), [draft]);
  const [applied, setApplied] = useState<{ draft: Draft; over?: Section[] }>({ draft: {} });
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState('');
  const { edits, messages } = useStore();
  const standing = [row.entry, row.failed, messages.length];
  const { value: sections, error } = useLoaded((signal) => fetchSettings(row.path, rule?.match ?? '', signal), [...standing, applied, edits]);
  // A refusal tells of what was typed and of the files as they were, so it goes when either changes.
  useEffect(() => setRefusal(''), [...standing, draft]);
  const changed = Object.keys(draft).length > 0;

  const run = (work: () => Promise<void>): void => {
    if (busy) return;
    setBusy(true);
    setRefusal('');
    work().catch((failure: Error) => setRefusal(withLabels(failure.message))).finally(() => setBusy(false));
  };
  const apply = (event: Event): void => {
    event.preventDefault();
    if (!changed) return;
    run(async () => {
      const patch = patchOf(sections ?? [], draft);
      const outcome = await (rule ? applyRule(rule.match, rule.members.map(({ path }) => path), patch) : applySettings(row.path, patch));
      setApplied({ draft, over: sections });
      drafts.delete(owner);
      setDraft((now) => (now === draft ? {} : now));
      notifyOfEdit(outcome, `Applied to ${rule ? plural(rule.members.length, 'asset') : fileName(row.path)}.`);
    });
  };
  const importAgain = (): void => run(async () => {
    const { converted } = await reimport(row.path);
    notify(converted ? `Re-imported ${fileName(row.path)}.` : `${fileName(row.path)} does not ship, so nothing was imported.`, !converted);
  });

  const stateOf = (section: Section, field: Field): { id: string; text: string; overridden: boolean; onChange: (text: string | null) => void } => {
    const id = fieldId(section.block, field.name);
    const used = !rule && field.own === undefined && FROM_MODEL.has(field.name) ? (row.entry?.texture as Record<string, unknown> | undefined)?.[field.name] : undefined;
    const inherited = toText(field.schema, used ?? field.schema.default);
    const fetched = field.own === undefined ? null : toText(field.schema, field.own);
    // What was applied counts as saved until the form has been fetched again.
    const { [id]: saved = fetched } = applied.over === sections ? applied.draft : {};
    const { [id]: own = saved } = draft;
    const onChange = (text: string | null): void => setDraft((now) => {
      const next = { ...now, [id]: text };
      if (text === saved || (saved === null && text === inherited)) delete next[id];
      return next;
    });
    return { id, text: own ?? inherited, overridden: own !== null, onChange };
  };
  const fieldsOf = (section: Section, first: boolean): JSX.Element[] => section.fields.filter((field) => isFirst(section, field) === first)
    .map((field) => <SettingField key={fieldId(section.block, field.name)} field={field} {...stateOf(section, field)} />);
  const ownMark = (some: Section[]): JSX.Element | false =>
    some.some((section) => section.fields.some((field) => field.own !== undefined && !isFirst(section, field))) && <i title="Has values of its own" />;

  const levels = sections?.find(({ block }) => block === 'model');
  const levelStates = new Map(levels?.fields.map((field) => [field.name, stateOf(levels, field)]));
  const levelText = (name: keyof Levels): string => levelStates.get(name)?.text ?? '';
  return (
    <form class="settings" aria-label="Settings" onSubmit={apply}>
      <div class="sections">
        {error && <p class="muted">The settings cannot be shown. {error}</p>}
        {levels && (
          <LevelEditor levels={{ lodRatios: levelText('lodRatios'), lodDistances: levelText('lodDistances'), lodCount: levelText('lodCount') }} shipped={rule ? undefined : row.entry?.modelCache}
            onChange={(changes) => Object.entries(changes).forEach(([name, text]) => levelStates.get(name)?.onChange(text))} />
        )}
        <div class="first">{sections?.map((section) => fieldsOf(section, true))}</div>
        {sections && (
          <details class="advanced">
            <summary>Advanced{ownMark(sections)}</summary>
            {sections.filter((section) => fieldsOf(section, false).length).map((section) => (
              <section key={section.title}><h3>{section.title}</h3>{fieldsOf(section, false)}</section>
            ))}
          </details>
        )}
      </div>
      <footer>
        {refusal && <p class="refusal" role="alert">{refusal}</p>}
        <div class="actions">
          {!rule && <button type="button" title={row.kind === 'model' ? 'Writes its materials, meshes and textures beside it, for editing' : undefined} onClick={importAgain}>Re-import</button>}
          <button type="button" disabled={!changed} onClick={() => setDraft({})}>Revert</button>
          <button class="primary" aria-disabled={!changed} aria-busy={busy}>Apply</button>
        </div>
      </footer>
    </form>
  );
}
