// Finding documents, and choosing those to label together.

import { byId, counted, element, grouped } from "../common/dom.js";
import { chip, fill, note, withPhrases } from "./widgets.js";

export class Search {
  #query;
  #found = { count: 0, rows: [] };
  #unticked = new Set();
  #beyond = false;
  #scopes = [];
  #timer;

  /** `open` shows a document. */
  constructor(session, open) {
    this.session = session;
    this.open = open;
    const run = () => session.later(() => this.run());
    byId("among").onchange = ({ target }) => {
      target.blur();
      run();
    };
    byId("words").oninput = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(run, 150);
    };
    byId("words").onkeydown = ({ key: pressed, isComposing, target }) => {
      if (pressed !== "Enter" || isComposing) return;
      clearTimeout(this.#timer);
      target.blur();
      run();
    };
  }

  #offerScopes() {
    const { classes, has_map: hasMap } = this.session.state;
    const chosen = this.#scopes[byId("among").selectedIndex];
    const byClass = (among, title) => classes.map(({ name }) => ({ among, name, title: `${title}: ${name}` }));
    this.#scopes = [
      { among: "unlabelled", title: "Unlabelled" },
      { among: "all", title: "All" },
      { among: "skipped", title: "Skipped" },
      ...byClass("class", "Labelled"),
      ...(hasMap ? byClass("topic", "Unlabelled, on the map") : []),
    ];
    fill(byId("among"), this.#scopes.map(({ title }) => element("option", { selected: title === chosen?.title }, title)));
  }

  async run() {
    this.#offerScopes();
    const { among, name } = this.#scopes[byId("among").selectedIndex];
    this.#query = { words: byId("words").value, among, name };
    this.#found = await this.session.ask("search", { query: this.#query });
    this.#beyond = false;
    // A key pressed by mistake is not to label whatever comes first.
    const narrowed = this.#found.phrases.length > 0 || name !== undefined;
    this.#unticked = new Set(narrowed ? [] : this.#found.rows.map((row) => row.document));
    this.#show();
  }

  /** For the request that labels them. */
  get chosen() {
    if (this.#beyond) return { query: this.#query, except: [...this.#unticked] };
    return { documents: this.#found.rows.map((row) => row.document).filter((number) => !this.#unticked.has(number)) };
  }

  /** From the listed ones to all that match, and back. */
  widen() {
    this.#beyond = !this.#beyond;
    if (this.#unticked.size === this.#found.rows.length) this.#unticked.clear();
    this.#show();
  }

  #summary() {
    const { count, rows } = this.#found;
    const chosen = (this.#beyond ? count : rows.length) - this.#unticked.size;
    return [
      element("span", {}, element("b", {}, counted(count, "document")),
        chosen > 0 && `. Choose a class to label ${chosen === count ? "them all" : `the ${grouped(chosen)} ticked`}.`),
      count > rows.length && element("button", { id: "widen", "aria-pressed": this.#beyond, onclick: () => this.widen() },
        `Tick all ${grouped(count)} `, element("kbd", {}, "A")),
    ];
  }

  #row({ document: number, text, labels }) {
    const tick = ({ target }) => {
      this.#unticked[target.checked ? "delete" : "add"](number);
      fill(byId("summary"), this.#summary());
    };
    return element("div", { className: "result" },
      element("label", {}, element("input", { type: "checkbox", checked: !this.#unticked.has(number), onchange: tick }),
        element("span", { dir: "auto" }, labels.map(chip), withPhrases(text, this.#found.phrases))),
      element("button", { onclick: () => this.open(number) }, "Open"));
  }

  #show() {
    const { count, rows } = this.#found;
    fill(byId("results"),
      element("div", { id: "summary", className: "heading" }, this.#summary()),
      element("div", { className: "rows" }, rows.map((row) => this.#row(row)),
        count > rows.length && note(`And ${grouped(count - rows.length)} more.`)));
  }
}
