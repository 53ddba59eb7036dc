export interface Message {
  severity: 'note' | 'warning' | 'error';
  /** Stable, as in "gltf.truncated". */
  code: string;
  file: string;
  text: string;
  advice: string;
}

/** What `--json` prints. The other fields are the command's own. */
export interface Report {
  ok: boolean;
  messages: Message[];
  [field: string]: unknown;
}

export interface Progress {
  done: number;
  total: number;
  label: string;
}

export interface Control {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** A command has failed, for one of its inputs at least. */
export class SmeltError extends Error {
  override readonly name = 'SmeltError';
  /** That of the first error. */
  readonly code: string;

  /** `files` holds what a command on bytes still wrote. */
  constructor(readonly report: Report, readonly files: Record<string, Uint8Array> = {}) {
    const errors = report.messages.filter(({ severity }) => severity === 'error');
    super(errors.map(({ file, text, advice }) => `${file && `${file}: `}${text}${advice && `\n  ${advice}`}`).join('\n'));
    this.code = errors[0]?.code ?? '';
  }
}

export interface BytesResult {
  report: Report;
  /** Each file that the command wrote, by its path. */
  files: Record<string, Uint8Array>;
}
