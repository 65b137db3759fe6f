// The edits as a names file, which the program reads with --names.

import { Edits } from "../data/edits.js";
import { downloadCsv, parseCsv } from "./csv.js";

const namesColumns = ["cluster", "label", "name", "level", "split", "document"];

/** A row for each cluster, for each edited topic of another level, and for each moved document. */
export function exportNames({ tree, clusterLevel, edits: { names, splits, moves } }) {
  const isCluster = (topic) => topic.level === clusterLevel;
  const row = (topic, name, split, id) => [topic.id, topic.label, name, isCluster(topic) ? "" : topic.level, split, id];
  const others = tree.flat().filter((topic) => !isCluster(topic) && (names.has(topic) || splits.has(topic)));
  downloadCsv("names.csv", [
    namesColumns,
    ...[...tree[clusterLevel], ...others].map((topic) => row(topic, names.get(topic) ?? "", splits.has(topic) ? "yes" : "", "")),
    ...[...moves].map(([id, topic]) => row(topic, "", "", id)),
  ]);
}

/** The edits in a file, of whose columns the last three may be absent. Throws if it is not this map's. */
export function parseNames({ tree, clusterLevel }, bytes) {
  const [header, ...rows] = parseCsv(bytes);
  const places = namesColumns.map((column) => header.findIndex((cell) => cell.trim().toLowerCase() === column));
  if (places.slice(0, 3).includes(-1)) throw new Error("it needs the columns cluster, label and name");
  return Edits.fromRows(rows.flatMap((cells, k) => {
    if (!cells.join("").trim()) return [];
    const [cluster, label, name, level, split] = places.map((place) => cells[place]?.trim() ?? "");
    const document = cells[places.at(-1)];
    const topic = tree[level ? Number(level) : clusterLevel]?.[cluster ? Number(cluster) : -1];
    if (topic?.label !== label || (document && !topic.size)) {
      throw new Error(`row ${k + 2}: this map has no ${level ? "topic" : "cluster"} ${cluster} labelled "${label}"`);
    }
    if (!/^(yes|no|)$/i.test(split)) throw new Error(`row ${k + 2}: split must be "yes" or empty`);
    return { topic, name, split: /yes/i.test(split), document };
  }));
}
