// The small parts that the panel is made of.

import { element, grouped } from "../../common/dom.js";
import { sum } from "../../common/numbers.js";

export const soft = (text) => element("p", { className: "soft" }, text);
export const heading = (text) => element("h3", {}, text);
export const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, text);
export const actions = (...children) => element("div", { className: "actions" }, children);
export const optionsFor = (texts) => texts.map((text, value) => element("option", { value }, text));
export const swatch = (colour) => element("span", { className: "swatch", style: `background: ${colour}` });
export const tag = (text, title = "") => element("span", { className: "tag", title }, text);
export const mixedTag = (group) => group.mixed && tag("mixed", "Its documents have little in common");

export function listRow({ colour, text, below, middle, figure, onclick }) {
  return button([
    colour && swatch(colour),
    element("span", { className: "text", dir: "auto" }, element("span", { className: "name" }, text), below),
    middle,
    element("span", { className: "figure soft" }, figure),
  ], onclick, { className: "row" });
}

/** Only the level on the map has colours to show. */
export function groupRow(session, group, { count = group.size, middle } = {}) {
  return listRow({
    colour: group.level === session.level && group.colour,
    text: group.name,
    below: [group.isNew && tag("new"), mixedTag(group), element("span", { className: "beside soft" }, group.otherTerms.slice(0, 5).join(", "))],
    middle,
    figure: grouped(count),
    onclick: () => session.open(group),
  });
}

export function termButtons(session, terms) {
  const search = (term) => session.narrow({ typed: term.includes(" ") ? `"${term}"` : term, selection: null });
  return element("div", { className: "terms" }, terms.map((term) => button(term, () => search(term))));
}

/**
 * A menu of the level's groups but one, and a button that calls `pick(group)`. The group is looked
 * up only then, since typing a name edits the level while the menu stays.
 */
export function groupPicker(session, { verb, id, except, pick }) {
  const groups = session.level.groups.filter((group) => group !== except)
    .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  const menu = element("select", { className: `${id}-target`, "aria-label": verb },
    element("option", { value: "" }, `Choose a ${session.level.noun}…`), optionsFor(groups.map(({ name }) => name)));
  const confirm = button(verb, () => pick(session.level.groupOf(groups[menu.value])), { className: id, disabled: true });
  menu.onchange = () => (confirm.disabled = !menu.value);
  return element("span", { className: "picker", hidden: !groups.length }, confirm, menu);
}

export function sizesByPeriod({ level: { atlas }, leaves }) {
  return atlas.timeline.periods.map((_, p) => sum(leaves.map((leaf) => atlas.leafTimelines[leaf][p])));
}

/** Of all the period's documents, so that a quiet or unfinished one is no fall. */
export const sharesByPeriod = (group) => sizesByPeriod(group).map((size, p) => size / (group.level.atlas.periodTotals[p] || 1));

/** One clipped element, since there may be hundreds of rows with a hundred periods each. */
export function sparkline(sizes, colour) {
  const most = Math.max(...sizes) || 1;
  const corners = sizes.flatMap((size, p) => [p, p + 1].map((edge) => `${(100 * edge) / sizes.length}% ${95 - (95 * size) / most}%`));
  return element("span", { className: "spark", style: `background: ${colour}; clip-path: polygon(0 100%, ${corners}, 100% 100%)` });
}
