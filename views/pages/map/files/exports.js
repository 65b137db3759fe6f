// Documents and tables as CSV, as the edits leave them.

import { crossTabulate } from "../data/crosstab.js";
import { ancestorOn } from "../data/tree.js";
import { downloadCsv } from "./csv.js";

const fileName = (atlas, stem) => `${stem}${atlas.sampled ? "-sample" : ""}.csv`;

/** In the input's order. Away from the clusters' level, `topic` has the name on the level that is shown. */
export function exportDocuments(level, documents) {
  const { atlas } = level;
  const clusters = atlas.levels[atlas.clusterLevel];
  const clusterOf = ({ leaf }) => (leaf < 0 ? "" : ancestorOn(atlas.clusterLevel, atlas.tree.at(-1)[leaf]).id);
  const columns = [
    ["id", (item) => item.id],
    ["cluster", clusterOf],
    ["cluster_label", (item) => clusters.groupOf(item)?.name ?? ""],
    level !== clusters && ["topic", (item) => level.groupOf(item)?.name ?? ""],
    ["unit", (item) => (item.unit < 0 ? "" : item.unit)],
    ["fit", (item) => item.fit],
    ...atlas.fieldNames.map((name, k) => [name, (item) => item.values[k]]),
    atlas.hasText && ["text", (item) => item.text],
  ].filter(Boolean);
  downloadCsv(fileName(atlas, "selection"), [
    columns.map(([name]) => name),
    ...[...documents].sort((a, b) => a.number - b.number).map((item) => columns.map(([, valueOf]) => valueOf(item))),
  ]);
}

/** With the columns of the program's fields.csv, and a row for each group and value that occur together. */
export function exportTable(level, field) {
  const { rows, totals } = crossTabulate(level, field);
  const lines = rows.flatMap(({ group, total, cells }) => [...cells].map(([value, { count, expected, residual, standsOut }]) => [
    ancestorOn(level.number, group.members[0]).id, group.name, field.name, value, count,
    ...[count / total, count / totals.get(value), expected, residual].map((number) => Number(number.toFixed(4))),
    standsOut ? "yes" : "",
  ]));
  downloadCsv(fileName(level.atlas, "table"), [
    ["cluster", "label", "field", "value", "count", "share_of_cluster", "share_of_value", "expected", "residual", "stands_out"],
    ...lines,
  ]);
}
