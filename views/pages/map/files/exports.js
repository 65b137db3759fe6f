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

/** A row for each group and value that occur together. */
export function exportTable(level, field) {
  const rows = crossTabulate(level, field).rows.flatMap(({ group, total, cells }) =>
    [...cells].map(([value, { count, expected, residual, standsOut }]) => [
      group.name, field.name, value, count, (count / total).toFixed(4), expected.toFixed(2), residual.toFixed(2), standsOut ? "yes" : "",
    ]));
  downloadCsv(fileName(level.atlas, "table"), [
    ["topic", "field", "value", "count", "share", "expected", "residual", "stands_out"],
    ...rows,
  ]);
}
