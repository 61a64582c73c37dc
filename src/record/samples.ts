const FIRST_KEPT = 10;
const LATEST_KEPT = 20;
/** Any further kinds are counted together. */
const MAX_KINDS = 60;

/** The first and the latest few items of each kind, and how many there were. */
export class Samples<Item extends { t: number; line?: number }> {
  private readonly kinds = new Map<string, { items: Item[]; count: number }>();

  constructor(private readonly kindOf: (item: Item) => string) {}

  add(item: Item): void {
    const own = this.kindOf(item);
    const name = this.kinds.size < MAX_KINDS || this.kinds.has(own) ? own : '';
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

  /** In order of time. */
  all(): Item[] {
    const items = [...this.kinds.values()].flatMap((kind) => kind.items);
    return items.sort((a, b) => a.t - b.t || (a.line ?? 0) - (b.line ?? 0));
  }

  takeAll(): Item[] {
    const items = this.all();
    this.kinds.clear();
    return items;
  }
}
