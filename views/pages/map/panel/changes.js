// What an update changed, and which clusters move over time. The program has chosen what is more than chance.

import { counted, element, grouped, percent } from "../../common/dom.js";
import { sum } from "../../common/numbers.js";
import { documentCard } from "./documents.js";
import { heading, listRow, sharesByPeriod, sizesByPeriod, soft, sparkline, tag } from "./widgets.js";

const firstRows = 8;

const clusterOf = ({ atlas }, row) => atlas.levels[atlas.clusterLevel].groupOf(row);

/** A cluster that is gone has no group, and nothing to open. */
function findingRow(session, row, { detail, figure }) {
  const group = clusterOf(session, row);
  return listRow({
    colour: group?.colour ?? "var(--line)",
    text: group?.name ?? row.name,
    below: [tag(row.kind), element("span", { className: "beside soft" }, detail)],
    middle: group && session.atlas.timeline && sparkline(sharesByPeriod(group), group.colour),
    figure,
    onclick: () => group && session.open(group),
  });
}

function findingList(id, title, rows, otherwise) {
  const rest = rows.slice(firstRows);
  return element("section", { id }, heading(title), rows.length ? rows.slice(0, firstRows) : soft(otherwise),
    rest.length > 0 && element("details", {}, element("summary", { className: "link" }, `${rest.length} more`), rest));
}

function countsOf({ kind, before, arrived, expected }) {
  if (kind === "new") return "The earlier map had no such topic";
  return kind === "gone" ? `It had ${grouped(before)}` : `${grouped(arrived)} came, ${grouped(expected)} expected; it had ${grouped(before)}`;
}

export function changeList(session) {
  const { arrived, rows } = session.atlas.changes;
  return findingList("changes", `What changed, with ${counted(arrived, "new document")}`,
    rows.map((row) => findingRow(session, row, { detail: countsOf(row), figure: grouped(row.now) })),
    "No cluster changed by more than chance.");
}

export function trendList(session) {
  const { step, periods, trends = [] } = session.atlas.timeline;
  const detailOf = ({ kind, period, otherwise }) =>
    `${kind === "burst" ? "In" : "Since"} ${periods[period]}, against ${percent(otherwise, 1)} otherwise`;
  return findingList("trends", `Trends, by ${step}`,
    trends.map((row) => findingRow(session, row, { detail: detailOf(row), figure: percent(row.share, 1) })),
    "No cluster's share moves by more than chance.");
}

/** Nothing for a group that is as it was. */
export function changeOf(session, group) {
  const row = session.atlas.changes?.rows.find((each) => clusterOf(session, each) === group);
  return row && element("section", { id: "change" }, heading(["What changed", tag(row.kind)]), soft(`${countsOf(row)}. For example:`),
    row.examples.map((d) => documentCard(session, session.atlas.documents[d])));
}

/** Bars for its documents, and a line for its share of all. A bar shows that period on the map. */
export function curveOf(session, group) {
  const { step, periods, endsEarly } = session.atlas.timeline;
  const [sizes, shares] = [sizesByPeriod(group), sharesByPeriod(group)];
  const [most, highest] = [Math.max(...sizes, 1), Math.max(...shares) || 1];
  const isUnfinished = (p) => endsEarly && p === periods.length - 1;
  const bars = sizes.map((size, p) => element("span", {
    className: `${isUnfinished(p) ? "unfinished" : ""} ${p === session.period ? "chosen" : ""}`,
    title: `${periods[p]}${isUnfinished(p) ? ", unfinished" : ""}: ${grouped(size)}, ${percent(shares[p], 1)} of all`,
    style: `height: ${(100 * size) / most}%; background-color: ${group.colour}`,
    onclick: () => session.showPeriod(p === session.period ? -1 : p),
  }));
  const svg = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);
  const [frame, line] = [svg("svg"), svg("polyline")];
  const peopled = periods.map((_, p) => p).filter((p) => sum(session.atlas.leafTimelines.map((each) => each[p])));
  line.setAttribute("points", peopled.map((p) => `${p + 0.5},${1 - (0.96 * shares[p]) / highest}`).join(" "));
  frame.setAttribute("viewBox", `0 0 ${periods.length} 1`);
  frame.setAttribute("preserveAspectRatio", "none");
  frame.append(line);
  return [
    heading(`By ${step}`),
    element("span", { className: "bars" }, bars, frame),
    element("div", { className: "ends soft" }, [periods[0], periods.at(-1) + (endsEarly ? " (unfinished)" : "")].map((text) => element("span", {}, text))),
    soft(`Bars are its documents, up to ${grouped(most)}. The line is its share of all, up to ${percent(highest, 1)}.`),
  ];
}
