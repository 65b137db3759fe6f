// The panel when nothing is selected: the tree of topics, and the names file.

import { counted, element, percent } from "../../common/dom.js";
import { exportDocuments } from "../files/exports.js";
import { exportNames } from "../files/names.js";
import { changeList, trendList } from "./changes.js";
import { actions, button, groupRow, heading, listRow, sharesByPeriod, soft, sparkline } from "./widgets.js";

/**
 * Open down to the level on the map, but for the branches that the reader has `toggled`. Above that
 * level, an undivided topic would only repeat its child.
 */
function branch(session, toggled, group) {
  const { level } = group;
  const above = level.number < session.levelNumber;
  const parts = above ? level.childrenOf(group) : level.divisionOf(group);
  if (above && parts.length < 2) return parts.flatMap((part) => branch(session, toggled, part));

  const key = `${session.levelNumber} ${level.number} ${group.leaf}`;
  const twigs = element("div", { className: "twigs" });
  const toggle = button("", () => toggled.set(key, setOpen(!twigs.hasChildNodes())),
    { className: "toggle", disabled: !parts.length, "aria-label": `The parts of ${group.name}` });
  const setOpen = (open) => {
    toggle.setAttribute("aria-expanded", open);
    twigs.replaceChildren(...(open ? parts.flatMap((part) => branch(session, toggled, part)) : []));
    return open;
  };
  setOpen(toggled.get(key) ?? above);
  const shown = level === session.level;
  const middle = shown && session.atlas.timeline && sparkline(sharesByPeriod(group), group.colour);
  const className = `branch ${above ? "broader" : shown ? "shown" : "finer"}`;
  return [element("div", { className }, toggle, groupRow(session, group, { middle })), twigs];
}

function namesButtons(session) {
  const chooser = element("input", { id: "names-file", type: "file", accept: ".csv,.tsv,.txt", hidden: true });
  chooser.onchange = () => session.load(chooser.files[0]).then(() => (chooser.value = ""));
  return actions(button("Export names", () => exportNames(session.atlas), { id: "export-names", title: "All your edits, as CSV" }),
    button("Load names", () => chooser.click(), { title: "Go on from an exported file" }), chooser);
}

function nextSteps({ atlas, history, level }) {
  const keeping = history.forgetful ? "Edits are lost when this page closes." : "Edits stay in this browser.";
  return [
    heading("Use your edits"),
    soft([`${keeping} Export the names to place new documents, or to train a classifier:`,
      element("code", {}, "lexatlas place MAP NEW --names names.csv"),
      element("code", {}, "lexatlas train INPUT --labels-from MAP --names names.csv -o MODEL")]),
    actions(button("Export documents", () => exportDocuments(level, atlas.documents), { id: "export" })),
  ];
}

export function overview(session, toggled) {
  const { atlas, level } = session;
  const outliers = atlas.documents.filter((item) => item.outlier).length;
  return [
    element("h2", {}, counted(level.groups.length, level.noun)),
    soft("Open one to read, rename, merge or split it."),
    namesButtons(session),
    atlas.changes && changeList(session),
    atlas.timeline && trendList(session),
    (atlas.changes || atlas.timeline) && heading("All topics"),
    element("div", { id: "tree" }, atlas.levels[0].groups.map((group) => branch(session, toggled, group))),
    outliers > 0 && listRow({
      colour: "var(--line)",
      text: "Documents that fit badly",
      figure: percent(outliers, atlas.documents.length),
      onclick: () => session.select({ outliers: true }),
    }),
    nextSteps(session),
  ];
}
