import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Message, applySettings } from './api.js';
import { Icon } from './controls.js';
import { type Fix, adviceOf, fixOf, focusField, patchOfFix } from './fixes.js';
import { fileName, label, sentence, withLabels } from './format.js';
import { notify, notifyOfEdit } from './store.js';

function FixButton({ path, fix }: { path: string; fix: Fix }): JSX.Element {
  const [busy, setBusy] = useState(false);
  if (fix.value === undefined) return <button onClick={() => focusField(fix)}>Set {label(fix.name)}…</button>;
  const apply = (): void => {
    setBusy(true);
    applySettings(path, patchOfFix(fix))
      .then((outcome) => notifyOfEdit(outcome, `Applied to ${fileName(path)}.`), (error: Error) => notify(withLabels(error.message), true))
      .finally(() => setBusy(false));
  };
  const change = fix.value === true ? 'Turns on' : fix.value === null ? 'Clears' : `Sets ${String(fix.value)} as`;
  return <button title={`${change} ${label(fix.name)}`} aria-busy={busy} onClick={() => busy || apply()}>Fix</button>;
}

/** Those of the asset at `own` get a button, where a setting mends them. */
export function Messages({ messages, own }: { messages: Message[]; own?: string }): JSX.Element {
  return (
    <ul class="messages">
      {messages.map((message) => {
        const { severity, code, file, text } = message;
        const fix = own && fixOf(message);
        return (
          <li key={`${code} ${text}`} class={severity}>
            <Icon name={severity} />
            <div>
              <p>{file && `/${file}` !== own ? `${file}: ${text}` : sentence(text)}</p>
              {adviceOf(message) && <p class="muted">{adviceOf(message)}</p>}
              <code>{severity} · {code}</code>
            </div>
            {fix && <FixButton path={own} fix={fix} />}
          </li>
        );
      })}
    </ul>
  );
}
