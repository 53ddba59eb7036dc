/** What went wrong with an asset. `code` is stable, and `path` is the asset's, or the reference that named none. */
export class AssetError extends Error {
  override name = 'AssetError';

  constructor(readonly code: string, readonly path: string, text: string, options?: ErrorOptions) {
    super(`${path}: ${text}`, options);
  }
}

/** Loaders reject with events, strings and errors alike, and none names the asset. */
export function loadError(path: string, cause: unknown): AssetError {
  if (cause instanceof AssetError) return cause;
  const reason = cause instanceof Error ? `: ${cause.message}` : '';
  return new AssetError('asset.load', path, `could not be loaded${reason}`, { cause });
}

export const noClipError = (path: string, name: string, known: string[]): AssetError =>
  new AssetError('model.no-clip', path, `has no clip "${name}". It has: ${known.join(', ') || 'none'}`);

/** Rejects unless the server has the file. */
export async function checkedFetch(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response;
}
