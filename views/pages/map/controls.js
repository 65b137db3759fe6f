// The header, the bar above the map, and the keys that work anywhere.

import { byId, counted, element, grouped } from "../common/dom.js";
import { button, optionsFor } from "./panel/widgets.js";

const mostFilterValues = 2000;

/** A button that switches a class of the body, for the parts that a phone has no room for. */
function offerToggle(id, className) {
  byId(id).onclick = () => byId(id).setAttribute("aria-expanded", document.body.classList.toggle(className));
}

export class Controls {
  constructor(session, views) {
    this.session = session;
    this.introduce(session.atlas);
    this.connectMenus(views);
    this.connectSearch();
    byId("levels").hidden = session.atlas.levels.length < 2;
    this.levelButtons = session.atlas.levels.map((_, number) => button("", () => session.showLevel(number)));
    byId("levels").append(...this.levelButtons);
    byId("show-table").hidden = !session.atlas.fields.length;
    byId("show-table").onclick = () => session.set({ tabulated: session.tabulated ? null : session.atlas.fields[0] });
    byId("undo").onclick = () => session.undo();
    byId("redo").onclick = () => session.redo();
    offerToggle("more", "with-menus");
    offerToggle("handle", "tall-panel");
    document.onkeydown = (event) => this.press(event);
  }

  introduce(atlas) {
    byId("title").textContent = atlas.title || "Topic map";
    document.title = `${byId("title").textContent} · lexatlas`;
    byId("summary").textContent = counted(atlas.total, "document") + (atlas.visiting ? ", placed on an earlier map" : "") + (atlas.sampled
      ? `. Sizes count them all; search, lists, tables and exports use a random sample of ${grouped(atlas.documents.length)}.`
      : "");
  }

  connectMenus(views) {
    const { session } = this;
    const { fields } = session.atlas;
    byId("view").append(...optionsFor(views.map(({ name }) => name)));
    byId("view").onchange = ({ target }) => session.set({ view: views[target.value], tabulated: null });
    byId("filter").hidden = !fields.length;
    byId("filter-field").append(element("option", { value: -1 }, "None"), ...optionsFor(fields.map(({ name }) => name)));
    byId("filter-field").onchange = ({ target }) => session.narrow({ filter: target.value < 0 ? null : { field: fields[target.value], rank: 0 } });
    byId("filter-value").onchange = ({ target }) => session.narrow({ filter: { ...session.filter, rank: target.value } });
  }

  connectSearch() {
    let timer = 0;
    byId("search").oninput = ({ target }) => {
      clearTimeout(timer);
      timer = setTimeout(() => this.session.narrow({ typed: target.value }), 120);
    };
  }

  press(event) {
    if (event.target.matches("input:not([type=checkbox]), select")) return;
    const { session } = this;
    const commands = { z: () => (event.shiftKey ? session.redo() : session.undo()), y: () => session.redo() };
    const keys = {
      "escape": () => session.select(null),
      "/": () => byId("search").focus(),
      "[": () => session.showLevel(session.levelNumber - 1),
      "]": () => session.showLevel(session.levelNumber + 1),
    };
    // Windows reports AltGr, which many keyboards need for brackets, as Ctrl and Alt.
    const act = (event.metaKey || (event.ctrlKey && !event.altKey) ? commands : keys)[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }

  show() {
    const { atlas, history, levelNumber, tabulated, typed, filter } = this.session;
    atlas.levels.forEach(({ groups, noun }, number) => {
      const title = `Level ${number + 1} of ${atlas.levels.length}: ${counted(groups.length, noun)}`;
      Object.assign(this.levelButtons[number], { textContent: grouped(groups.length), title })
        .setAttribute("aria-pressed", number === levelNumber);
    });
    for (const [id, steps] of [["undo", history.past], ["redo", history.future]]) {
      Object.assign(byId(id), { disabled: !steps.length, title: steps.at(-1)?.deed ?? "" });
    }
    byId("show-table").setAttribute("aria-pressed", Boolean(tabulated));
    byId("tools").hidden = Boolean(tabulated);
    if (typed !== this.typed) byId("search").value = typed;
    this.typed = typed;
    this.showFilter(filter ?? {});
  }

  showFilter({ field, rank }) {
    if (field !== this.filtered) {
      const values = field?.values.slice(0, mostFilterValues) ?? [];
      byId("filter-value").replaceChildren(...optionsFor(values.map((value) => `${value || "(none)"} (${grouped(field.counts.get(value))})`)));
    }
    this.filtered = field;
    byId("filter-field").value = this.session.atlas.fields.indexOf(field);
    Object.assign(byId("filter-value"), { hidden: !field, value: rank });
  }
}
