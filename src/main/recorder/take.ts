export function take<Item>(items: Iterable<Item>, limit = Infinity): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (taken.push(item) >= limit) break;
  return taken;
}
