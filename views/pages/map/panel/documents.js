// Lists of documents, to read, move and export.

import { counted, element, grouped } from "../../common/dom.js";
import { exportDocuments } from "../files/exports.js";
import { actions, button, groupPicker, heading, soft } from "./widgets.js";

const pageLength = 30;

const marked = (query, text) => query.pieces(text).map((piece, k) => (k % 2 ? element("mark", {}, piece) : piece));

/** From the start, or from just before the first match. */
function snippetOf(query, text) {
  // A mail's header says less than its subject and body.
  const mail = /^(?=[\w-]+: )(?:.+\n)*?Subject: (.*)\n(?:.+\n)*\n/.exec(text);
  const line = (mail ? `${mail[1]} — ${text.slice(mail[0].length)}` : text).replace(/\s+/g, " ");
  const [before, match] = query.pieces(line);
  const start = match ? Math.max(before.length - 60, 0) : 0;
  return `${start ? "…" : ""}${line.slice(start, start + 200)}${line.length > start + 200 ? "…" : ""}`;
}

function cardBody(session, item) {
  const group = session.level.groupOf(item);
  return element("div", {},
    element("div", { className: "whole", dir: "auto" }, marked(session.query, item.text)),
    soft([group?.name, item.unit < 0 ? "Not placed: it has no term" : `fit ${item.fit}`].filter(Boolean).join(" · ")),
    actions(groupPicker(session, { verb: "Move to", id: "move", except: group, pick: (target) => session.move([item], target) })));
}

/** `notes` follow its id and fields. Its body, with a menu of every topic, is made when it is first opened. */
export function documentCard(session, item, { notes = [], onTick } = {}) {
  const facts = [item.id, ...item.values, ...notes, item.outlier && "fits badly", item.leaf !== item.home && "moved"];
  const details = element("details", {}, element("summary", {},
    element("div", { className: "snippet", dir: "auto" }, marked(session.query, snippetOf(session.query, item.text))),
    element("div", { className: "soft" }, facts.filter(Boolean).join(" · "))));
  details.addEventListener("toggle", () => details.append(cardBody(session, item)), { once: true });
  const tools = onTick && element("div", { className: "card-tools" },
    element("input", { type: "checkbox", "aria-label": `Tick ${item.id}`, onchange: ({ target }) => onTick(target.checked) }),
    button("Similar", () => session.showSimilar(item), { className: "similar link", title: "The documents most like this one" }));
  return element("div", { className: "card" }, details, tools);
}

/** A page at a time, or `atLeast` so many. Move and Export take the ticked documents, or else all. */
export function documentList(session, documents, { title, notesOf = () => [], atLeast = 0 }) {
  const ticked = new Set();
  const chosen = () => (ticked.size ? [...ticked] : documents);
  const mover = groupPicker(session, { verb: "Move all to", id: "move", pick: (target) => session.move(chosen(), target) });
  const card = (item) => documentCard(session, item, {
    notes: notesOf(item),
    onTick(on) {
      ticked[on ? "add" : "delete"](item);
      mover.firstChild.textContent = `Move ${ticked.size ? grouped(ticked.size) : "all"} to`;
    },
  });
  const list = element("div", { id: "documents" });
  const extend = (count) => {
    list.append(...documents.slice(list.childElementCount, list.childElementCount + count).map(card));
    more.hidden = list.childElementCount === documents.length;
  };
  const more = button("Show more", () => extend(pageLength));
  extend(Math.max(atLeast, pageLength));
  const scope = `${session.matches ? " that match" : ""}${session.atlas.sampled ? ", in the sample" : ""}`;
  return element("section", {},
    heading(title ?? counted(documents.length, "document") + scope),
    element("div", { id: "list-tools", className: "actions", hidden: !documents.length },
      mover, button("Export", () => exportDocuments(session.level, chosen()), { id: "export", title: "As CSV" })),
    list, more);
}
