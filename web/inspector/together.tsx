import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Choice } from './controls.js';
import { Panel } from './detail.js';
import { count, plural } from './format.js';
import { Related } from './related.js';
import { KIND_NAMES, type Kind, type Row } from './rows.js';
import { SettingsForm } from './settings-form.js';

// An atlas keeps its settings in its own file, where no rule reaches.
const RULED: Kind[] = ['model', 'texture', 'audio', 'font', 'environment'];

// Globs have no escapes, so a character that means something in one becomes its wildcard.
const spelt = (path: string): string => path.replace(/[*{},]/g, '?');

function globOf(members: Row[], folder?: string): string {
  if (folder !== undefined) return `${spelt(folder)}/**`;
  const names = members.map(({ path }) => spelt(path).slice(1));
  return names.length === 1 ? `/${names[0]}` : `/{${names.join(',')}}`;
}

/** Sets the selected assets, or all of a `folder`, by one rule in smelt.json. */
export function Together({ rows, folder, onClose }: { rows: Row[]; folder?: string; onClose: () => void }): JSX.Element {
  const kinds = RULED.map((kind) => [kind, rows.filter((row) => row.kind === kind)] as const).filter(([, members]) => members.length);
  const [chosen, setChosen] = useState<Kind>();
  const [kind, members = []] = kinds.find(([each]) => each === chosen) ?? kinds[0] ?? [];
  const match = globOf(members, folder);
  return (
    <Panel title={folder === undefined ? `${plural(rows.length, 'asset')} selected` : folder.slice(1) || 'The whole project'} subtitle="Set together, by a rule in smelt.json" onClose={onClose}>
      <div class="showing">
        {kinds.length > 1 && <div><Choice label="Kind" value={kind} onChange={setChosen} options={kinds.map(([each, list]) => [each, <>{KIND_NAMES[each]} <small>{count(list.length)}</small></>])} /></div>}
        {kind ? (
          <p class="muted">
            What you apply goes into the rule <code>{match}</code>{folder !== undefined && ', which holds for files that come later too'}. These assets then give up their own values of those settings.
          </p>
        ) : <p class="empty">None of these has settings that a rule can set.</p>}
        <Related title={kind ? KIND_NAMES[kind] : ''} rows={members} />
      </div>
      {members[0] && <SettingsForm key={`${kind} ${match}`} row={members[0]} rule={{ match, members }} />}
    </Panel>
  );
}
