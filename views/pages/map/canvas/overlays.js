// What lies over the map: the legend, and the tip for the unit that is pointed at.

import { counted, element } from "../../common/dom.js";
import { listRow, soft } from "../panel/widgets.js";

/** A click on a value calls `filterBy(field, rank)`. */
export function showLegend(root, { title, ramp, ends, field, entries, others } = {}, filterBy) {
  root.replaceChildren(...element("div", {},
    title && element("b", {}, title),
    ramp && [element("div", { className: "ramp", style: `background: linear-gradient(90deg, ${ramp})` }),
      element("div", { className: "ends" }, ends.map((end) => element("span", {}, end)))],
    entries?.map(({ value, colour }, rank) => listRow({ colour, text: value || "(none)", onclick: () => filterBy(field, rank) })),
    others > 0 && soft(`Grey: ${counted(others, "other")}`)).childNodes);
}

/** Beside unit `u`, or hidden for -1. */
export function showTip(tip, camera, level, u) {
  const [unit, group] = [level.atlas.units[u], level.owners[u]];
  tip.hidden = !unit;
  if (!unit) return;
  tip.replaceChildren(element("b", {}, group.name, group.mixed && " (mixed)"), unit.terms.join(", "),
    element("div", { className: "soft" }, counted(unit.count, "document")));
  const { clientWidth, clientHeight } = camera.canvas;
  const [x, y] = camera.toScreen(...camera.grid.centre(u).map((value) => value + 0.5));
  tip.style.left = `${Math.max(Math.min(x + 6, clientWidth - 290), 0)}px`;
  tip.style.top = `${y + tip.offsetHeight + 12 < clientHeight ? y + 6 : y - tip.offsetHeight - camera.scale - 6}px`;
}
