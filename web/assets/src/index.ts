// smelt's commands on files, for Node.
import type { Commands } from './options.js';
import { type Report, SmeltError } from './report.js';
import { type ProcessControl, runRequest } from './request.js';

export type * from './options.js';
export * from './report.js';
export type { ProcessControl };

/** Resolves to the command's report, or rejects with a SmeltError that holds it. */
export async function run<Name extends keyof Commands>(name: Name, options: Commands[Name], control: ProcessControl = {}): Promise<Report> {
  const { report } = await runRequest(name, options, control);
  if (!report.ok) throw new SmeltError(report);
  return report;
}

type Command<Name extends keyof Commands> = object extends Commands[Name]
  ? (options?: Commands[Name], control?: ProcessControl) => Promise<Report>
  : (options: Commands[Name], control?: ProcessControl) => Promise<Report>;

const command = <Name extends keyof Commands>(name: Name): Command<Name> =>
  (options = {} as Commands[Name], control?: ProcessControl) => run(name, options, control);

export const init = command('init');
export const build = command('build');
/** `smelt import`. */
export const importModel = command('import');
export const cache = command('cache');
export const convert = command('convert');
export const probe = command('probe');
export const doctor = command('doctor');
export const texture = command('texture');
export const lod = command('lod');
export const avatar = command('avatar');
export const retarget = command('retarget');
export const sky = command('sky');
export const clips = command('clips');
export const mirror = command('mirror');
export const marks = command('marks');
export const bvh = command('bvh');
export const merge = command('merge');
export const assemble = command('assemble');
export const unpack = command('unpack');
export const scene = command('scene');
export const unreal = command('unreal');

export interface Server {
  url: string;
  /** Resolves when the server has ended. */
  close(): Promise<void>;
}

/** Resolves once the server listens. `onReport` then gets the report of each build. */
export function serve(options: Commands['serve'] = {}, control: ProcessControl = {}): Promise<Server> {
  const closing = new AbortController();
  if (control.signal?.aborted) closing.abort(control.signal.reason);
  control.signal?.addEventListener('abort', () => closing.abort(control.signal?.reason));
  return new Promise((resolve, reject) => {
    const close = (): Promise<void> => (closing.abort(), ended);
    const onReport = (report: Report): void => (typeof report.url === 'string' ? resolve({ url: report.url, close }) : control.onReport?.(report));
    const ended = run('serve', options, { ...control, signal: closing.signal, onReport }).then(() => {}, reject);
  });
}
