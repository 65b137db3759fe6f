// CSV files, written as the program writes them.

import { element } from "../common/dom.js";

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value) {
  const text = String(value);
  const guarded = /^\s*[=+\-@]/.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text;
  return /[,;\t"\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function download(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** For `place --names` and `train --names`. Merged clusters share a name. */
export function exportNames(atlas) {
  download("names.csv", [["cluster", "label", "name"], ...atlas.clusters.map(({ id, label, name }) => [id, label, name])]);
}

export function exportDocuments(atlas, documents) {
  const text = (value) => (atlas.hasText ? [value] : []);
  const place = (item) => (item.unit < 0 ? ["", "", ""] : [item.cluster, atlas.groupOf(item).name, item.unit]);
  download(atlas.sampled ? "selection-sample.csv" : "selection.csv", [
    ["id", "cluster", "cluster_label", "unit", "fit", ...atlas.fieldNames, ...text("text")],
    ...documents.map((item) => [item.id, ...place(item), item.fit, ...item.values, ...text(item.text)]),
  ]);
}
