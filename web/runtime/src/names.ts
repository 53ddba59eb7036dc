/** By name, and by number among those of one name. */
export function byName<Item>(items: Iterable<Item>, nameOf: (item: Item) => string): Map<string, Item> {
  const counts = new Map<string, number>();
  const found = new Map<string, Item>();
  for (const item of items) {
    const name = nameOf(item);
    const count = counts.get(name) ?? 0;
    counts.set(name, count + 1);
    found.set(`${name}#${count}`, item);
  }
  return found;
}
