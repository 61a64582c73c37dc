const FIRST_KEPT = 20;
const LATEST_KEPT = 20;

/** The first and the latest few items of each kind, and how many there were. */
export class Samples<Item> {
  private readonly kinds = new Map<string, { items: Item[]; count: number }>();

  constructor(private readonly kindOf: (item: Item) => string) {}

  add(item: Item): void {
    const name = this.kindOf(item);
    const kind = this.kinds.get(name) ?? { items: [], count: 0 };
    this.kinds.set(name, kind);
    kind.count++;
    kind.items.push(item);
    if (kind.items.length > FIRST_KEPT + LATEST_KEPT) kind.items.splice(FIRST_KEPT, 1);
  }

  remove(matches: (item: Item) => boolean): Item | undefined {
    for (const kind of this.kinds.values()) {
      const at = kind.items.findIndex(matches);
      if (at === -1) continue;
      kind.count--;
      return kind.items.splice(at, 1)[0];
    }
    return undefined;
  }

  /** The first item of each kind, with the count of that kind. */
  firsts(): { item: Item; count: number }[] {
    return [...this.kinds.values()].flatMap(({ items: [item], count }) => (item ? [{ item, count }] : []));
  }

  all(): Item[] {
    return [...this.kinds.values()].flatMap(({ items }) => items);
  }
}
