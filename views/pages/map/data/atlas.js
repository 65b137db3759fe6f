// The map's data, and its levels as the reader's edits leave them.

import { sum, tally } from "../../common/numbers.js";
import { Edits } from "./edits.js";
import { Grid } from "./grid.js";
import { Level } from "./level.js";
import { growTree } from "./tree.js";

/** A label, a kept field or the period. `values` come commonest first, or in time order. */
function describeField(name, valueOf, documents, order) {
  const counts = tally(documents, valueOf);
  const values = order?.filter((value) => counts.has(value)) ??
    [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a) || (a < b ? -1 : 1));
  const numeric = !order && values.length > 12 && values.every((value) => Number.isFinite(Number(value)));
  const numberOf = order
    ? (item) => (item.period < 0 ? NaN : item.period)
    : numeric && ((item) => parseFloat(valueOf(item)));
  const show = (number) => (order ? order[Math.round(number)] : String(Number(number.toPrecision(3))));
  return { name, valueOf, counts, values, numeric, numberOf, show };
}

export class Atlas {
  /** A document's `home` is the leaf that the program gave it, and its `leaf` is where it is now. */
  constructor({ summary: { grid, levels, units, fields, planes = [], edits = [], ...facts }, documents }) {
    Object.assign(this, facts, { grid: new Grid(grid), tree: growTree(levels), fieldNames: fields, planes });
    this.units = units.map(([leaf, count, height, terms]) => ({ leaf, count, height, terms, documents: [] }));
    this.documents = documents.map(([id, unit, leaf, fit, outlier, period, ...values], number) => (
      { number, id, unit, leaf, home: leaf, fit, outlier, period, text: values.pop(), values }));
    for (const item of this.documents) this.units[item.unit]?.documents.push(item);
    this.sampled = this.documents.length < this.total;
    this.takeGivenEdits(edits);

    this.fields = fields.map((name, k) => describeField(name, (item) => item.values[k], this.documents));
    if (this.timeline) {
      const { step, periods } = this.timeline;
      this.periodTotals = periods.map((_, p) => sum(this.timeline.sizes.map((sizes) => sizes[p])));
      this.fields.push(describeField(step, (item) => periods[item.period] ?? "", this.documents, periods));
    }
  }

  /**
   * A map that was made with a names file comes with its names as labels and its moves made. They
   * become edits again, so that the next export holds them too.
   */
  takeGivenEdits(rows) {
    const known = rows.map((row) => ({ ...row, topic: this.tree[row.level][row.topic] })).filter(({ topic }) => topic);
    for (const { topic, label } of known) topic.label = label;
    this.givenEdits = Edits.fromRows(known);
    for (const item of this.documents) item.cameMoved = this.givenEdits.moves.has(item.id);
  }

  /** A names file knows a document only by its id. */
  hasOwnId(item) {
    return item.id !== "" && (this.idCounts ??= tally(this.documents, ({ id }) => id)).get(item.id) === 1;
  }

  /** Sizes start from the program's, which count the documents outside a sample too. */
  apply(edits) {
    this.edits = edits;
    this.leafSizes = this.tree.at(-1).map(({ size }) => size);
    this.leafTimelines = this.timeline?.sizes.map((sizes) => [...sizes]);
    const count = (leaf, period, change) => {
      if (leaf >= 0) this.leafSizes[leaf] += change;
      if (leaf >= 0 && period >= 0) this.leafTimelines[leaf][period] += change;
    };
    for (const item of this.documents) {
      item.leaf = edits.moves.get(item.id)?.leaves[0] ?? item.home;
      if (item.leaf === item.home) continue;
      count(item.home, item.period, -1);
      count(item.leaf, item.period, 1);
    }
    this.levels = this.tree.map((_, number) => new Level(this, number));
  }
}
