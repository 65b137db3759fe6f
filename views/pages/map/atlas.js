// The map's data, with the names that its reader has given the clusters.

import { Grid } from "./grid.js";

const folded = (text) => text.normalize("NFKC").toLowerCase();

/** A label, a kept field or the period. `values` come commonest first, or in time order. */
function describeField(name, valueOf, documents, order) {
  const counts = new Map();
  for (const item of documents) counts.set(valueOf(item), (counts.get(valueOf(item)) ?? 0) + 1);
  const values = order?.filter((value) => counts.has(value)) ??
    [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a) || (a < b ? -1 : 1));
  const numeric = values.length > 12 && values.every((value) => Number.isFinite(Number(value)));
  const numberOf = order
    ? (item) => (item.period < 0 ? NaN : item.period)
    : numeric && ((item) => parseFloat(valueOf(item)));
  const show = (number) => (order ? order[Math.round(number)] : String(Number(number.toPrecision(3))));
  return { name, valueOf, counts, values, numberOf, show };
}

export class Atlas {
  constructor({ summary, documents }) {
    Object.assign(this, summary);
    this.grid = new Grid(summary.grid);
    this.fieldNames = summary.fields;
    this.clusters.forEach((cluster, id) => Object.assign(cluster, { id, name: cluster.label }));
    this.units = summary.units.map(([cluster, part, count, height, terms]) => (
      { cluster, part, count, height, terms, documents: [] }));
    this.documents = documents.map(([id, unit, cluster, part, fit, outlier, period, ...values]) => (
      { id, unit, cluster, part, fit, outlier, period, text: values.pop(), values }));
    for (const item of this.documents) this.units[item.unit]?.documents.push(item);
    this.sampled = this.documents.length < this.total;

    this.fields = this.fieldNames.map((name, k) =>
      describeField(name, (item) => item.values[k], this.documents));
    if (this.timeline) {
      const { step, periods } = this.timeline;
      this.fields.push(describeField(step, (item) => periods[item.period] ?? "", this.documents, periods));
    }
    this.storageKey = `lexatlas ${JSON.stringify(this.clusters.map(({ label, size }) => [label, size]))}`;
    this.withStorage((storage) => {
      JSON.parse(storage.getItem(this.storageKey))?.forEach((name, id) => (this.clusters[id].name = name));
    });
    this.regroup();
  }

  /** Browsers may refuse storage to a file. The names then last as long as the page is open. */
  withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.forgetful = true;
    }
  }

  /** Clusters with one name are one group, which keeps the place and colour of the largest. */
  regroup() {
    const groups = new Map();
    for (const cluster of this.clusters) {
      if (!groups.has(cluster.name)) groups.set(cluster.name, { ...cluster, size: 0, members: [] });
      cluster.group = groups.get(cluster.name);
      cluster.group.size += cluster.size;
      cluster.group.members.push(cluster);
    }
    this.groups = [...groups.values()].sort((a, b) => b.size - a.size);
  }

  /** An empty name gives each cluster its own label back. */
  rename(clusters, name) {
    for (const cluster of clusters) cluster.name = name.trim() || cluster.label;
    const names = JSON.stringify(this.clusters.map((cluster) => cluster.name));
    this.withStorage((storage) => storage.setItem(this.storageKey, names));
    this.regroup();
  }

  /** Of a document or a unit. */
  groupOf(item) {
    return this.clusters[item.cluster]?.group;
  }

  /** Those that hold every word of the query. Without texts, a unit's terms speak for its documents. */
  search(words) {
    const wanted = words.map(folded);
    return this.documents.filter((item) => {
      const text = this.hasText ? item.text : this.units[item.unit]?.terms.join(" ");
      item.folded ??= folded([item.id, text, ...item.values].join("\n")).replace(/\s+/g, " ");
      return wanted.every((word) => item.folded.includes(word));
    });
  }
}
