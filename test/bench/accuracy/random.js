import { digest } from './cache.js';

/** Each choice is seeded by its own labels, so adding a server or filtering a run moves no other choice. */
export function shuffled(items, ...labels) {
  return items
    .map((item, index) => ({ item, rank: digest([labels, index]) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);
}

export const pick = (items, ...labels) => shuffled(items, ...labels)[0];
