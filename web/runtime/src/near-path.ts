// Finds the path that a mistyped one most likely means.

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min((row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1, (row[j] ?? 0) + Number(a[i] !== b[j])));
    row = next;
  }
  return row[b.length] ?? 0;
}

const MOST_EDITS = 3;
const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const stemOf = (path: string): string => path.replace(/\.[^./]*$/, '');

/** A few letters may be wrong, or the extension, or the folder. */
export function nearPath(wanted: string, paths: Iterable<string>): string | undefined {
  const typed = wanted.toLowerCase().replaceAll('\\', '/');
  let [best, least]: [string | undefined, number] = [undefined, MOST_EDITS + 1];
  for (const path of paths) {
    const known = path.toLowerCase();
    let edits = Math.abs(known.length - typed.length) > MOST_EDITS ? Infinity : editDistance(typed, known);
    if (stemOf(known) === stemOf(typed)) edits = Math.min(edits, 1.5);
    if (nameOf(known) === nameOf(typed)) edits = Math.min(edits, 2.5);
    if (edits < least) [best, least] = [path, edits];
  }
  return best;
}
