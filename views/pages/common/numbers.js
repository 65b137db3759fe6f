// Sums and counts.

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** How often each key occurs, in the order in which they first do. */
export function tally(items, keyOf = (item) => item) {
  const counts = new Map();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** Of those that are finite. */
export function quantile(numbers, share) {
  const sorted = Float64Array.from(numbers.filter(Number.isFinite)).sort();
  return sorted[Math.floor(share * (sorted.length - 1))] ?? 0;
}
