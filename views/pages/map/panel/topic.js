// The panel for one group: its name, the ways to edit it, and its place in the tree.

import { counted, element, percent } from "../../common/dom.js";
import { isDivisible } from "../data/tree.js";
import { changeOf, curveOf } from "./changes.js";
import { actions, button, groupPicker, groupRow, heading, soft, termButtons } from "./widgets.js";

/** `quietly(edit)` leaves the panel standing, so that the click which ends the typing still finds its button. */
function groupEditor(session, group, quietly) {
  const { level } = session;
  const current = () => session.level.groupOf(group);
  const merged = group.members.length > 1;
  const isEdited = () => group.members.some((topic) => session.history.edits.names.has(topic));
  const reset = button(merged ? "Unmerge" : "Reset name", () => session.rename(current(), ""), { id: "reset", hidden: !isEdited() });
  const input = element("input", { id: "name", value: group.name, dir: "auto", "aria-label": `The ${level.noun}'s name` });
  input.onchange = () => {
    const rename = () => session.rename(current(), input.value);
    const regroups = !input.value.trim() || level.groups.some(({ name }) => name === input.value.trim());
    if (regroups) rename();
    else quietly(rename);
    reset.hidden = !isEdited();
  };
  const part = group.members.find((topic) => topic.level > level.number);
  const divisible = group.members.some(isDivisible);
  return [input, actions(
    groupPicker(session, { verb: "Merge into", id: "merge", except: group, pick: (target) => session.merge(current(), target) }),
    button("Split", () => session.split(current()),
      { id: "split", disabled: !divisible, title: divisible ? "Replace it by its parts" : "It has no finer topics" }),
    part && button("Rejoin", () => session.rejoin(part), { id: "rejoin", title: "Take back the split that it came from" }),
    reset)];
}

/** The nearest broader group that holds more than this one. */
function wholeOf(group) {
  const whole = group.level.broader?.groupOf(group);
  return whole?.leaves.length === group.leaves.length ? wholeOf(whole) : whole;
}

export function topicDetails(session, group, quietly) {
  const { atlas, level } = session;
  const [whole, parts] = [wholeOf(group), level.divisionOf(group)];
  return [
    groupEditor(session, group, quietly),
    soft(`${counted(group.size, "document")} · ${percent(group.size, atlas.total)}`),
    group.members.length > 1 && soft(`Merged from ${group.members.map(({ label }) => `“${label}”`).join(", ")}`),
    group.mixed && element("p", { className: "note" }, "A mixture: its documents have little in common, and the label fits only some."),
    termButtons(session, group.terms),
    atlas.timeline && curveOf(session, group),
    changeOf(session, group),
    whole && [heading("Part of"), groupRow(session, whole)],
    parts.length > 0 && [heading("Its parts"), parts.map((part) => groupRow(session, part))],
  ];
}
