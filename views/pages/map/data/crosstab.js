// A level's groups against the values of one field.

import { quantile, tally } from "../../common/numbers.js";

/** A field's own values, or for numbers five ranges that hold about as many documents each. */
function columnsOf(field, documents) {
  if (!field.numeric) return { values: field.values, valueOf: field.valueOf };
  const numbers = documents.map(field.numberOf);
  const tops = [...new Set([0.2, 0.4, 0.6, 0.8, 1].map((share) => quantile(numbers, share)))];
  const ranges = tops.map((top, k) => (k ? `over ${tops[k - 1]} to ${top}` : `up to ${top}`));
  return { values: [...ranges, ""], valueOf: (item) => ranges[tops.findIndex((top) => field.numberOf(item) <= top)] ?? "" };
}

/** The residual is Pearson's, adjusted (Haberman 1973): about standard normal if the field has nothing to do with the groups. */
function judgeCell(count, rowTotal, columnTotal, total) {
  const expected = (rowTotal * columnTotal) / total;
  const variance = expected * (1 - rowTotal / total) * (1 - columnTotal / total);
  const residual = variance > 0 ? (count - expected) / Math.sqrt(variance) : 0;
  return { count, expected, residual, standsOut: residual >= 3 && count >= 5 && count >= 1.5 * expected };
}

/** Has `values` with their `totals`, and a row for each group with the `cells` that are not empty, by value. */
export function crossTabulate(level, field) {
  const placed = level.atlas.documents.filter((item) => level.groupOf(item));
  const { values, valueOf } = columnsOf(field, placed);
  const totals = tally(placed, valueOf);
  const held = new Map(level.groups.map((group) => [group, []]));
  for (const item of placed) held.get(level.groupOf(item)).push(item);
  const rows = [...held].map(([group, documents]) => {
    const counts = [...tally(documents, valueOf)].sort((a, b) => b[1] - a[1]);
    const cells = counts.map(([value, count]) => [value, judgeCell(count, documents.length, totals.get(value), placed.length)]);
    return { group, total: documents.length, cells: new Map(cells) };
  });
  return { values: values.filter((value) => totals.has(value)), valueOf, totals, total: placed.length, rows };
}
