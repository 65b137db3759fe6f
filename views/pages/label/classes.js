// The list of classes: for choosing some, or for adding, renaming and merging them.

import { byId, element, grouped } from "../common/dom.js";
import { fill, folded, key } from "./widgets.js";

const digits = [..."1234567890"];

export class ClassList {
  /** Classes that the next answer is to have. */
  ticked = [];
  editing = false;
  #marked = 0;
  #input = byId("class");

  /** `actions` has choose(name), ticksChanged() and change(path, body). */
  constructor(session, actions) {
    this.session = session;
    this.actions = actions;
    this.#input.oninput = () => this.#mark(0);
    this.#input.onkeydown = (event) => this.#type(event);
  }

  /** Up to ten classes keep their digits. Of more, the likeliest get them. */
  #ordered() {
    const { classes, card } = this.session.state;
    const first = classes.length > digits.length && this.session.view !== "search" ? card?.likeliest ?? [] : [];
    const rank = ({ name }) => (first.includes(name) ? first.indexOf(name) : first.length);
    return [...classes].sort((a, b) => rank(a) - rank(b));
  }

  withDigit(digit) {
    return this.#ordered()[digits.indexOf(digit)]?.name;
  }

  /** Those that match what is typed, the closest first, and then a new one of that name. */
  #offered() {
    const typed = this.#input.value.trim();
    if (!typed) return this.#ordered();
    const place = ({ name }) => (folded(name) === folded(typed) ? -0.5 : folded(name).indexOf(folded(typed)));
    const found = this.#ordered().filter((one) => place(one) > -1).sort((a, b) => place(a) - place(b));
    return found.some(({ name }) => name === typed) ? found : [...found, { name: typed }];
  }

  tick(name) {
    this.ticked = this.ticked.includes(name) ? this.ticked.filter((other) => other !== name) : [...this.ticked, name];
    this.actions.ticksChanged();
  }

  #pick(name, several) {
    this.#input.value = "";
    if (!several) this.#input.blur();
    this.#mark(0);
    if (several) this.tick(name);
    else this.actions.choose(name);
  }

  #mark(place) {
    this.#marked = Math.max(0, Math.min(place, this.#offered().length - 1));
    if (this.editing) return;
    this.show();
    byId("classes").querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  }

  #type(event) {
    const typed = this.#input.value.trim();
    if (event.isComposing) return;
    if (event.key === "ArrowDown") this.#mark(this.#marked + 1);
    if (event.key === "ArrowUp") this.#mark(this.#marked - 1);
    if (event.key === "Escape") this.#clear();
    if (event.key !== "Enter") return;
    if (typed && this.editing) {
      this.#clear();
      this.actions.change("add", { name: typed });
    } else if (typed) {
      this.#pick(this.#offered()[this.#marked].name, event.shiftKey);
    } else if (this.ticked.length) {
      this.#pick(this.ticked[0], false);
    }
  }

  #clear() {
    this.#input.value = "";
    this.#mark(0);
  }

  #choice({ name, count }, place, most) {
    const typing = this.#input.value.trim() !== "";
    return element("button", {
      className: typing && place === this.#marked ? "class marked" : "class",
      style: `--share: ${(100 * (count ?? 0)) / most}%`,
      "aria-pressed": this.ticked.includes(name),
      onclick: (event) => this.#pick(name, event.shiftKey),
    },
    !typing && place < digits.length ? key(digits[place]) : element("span"),
    element("span", { className: "name", dir: "auto", title: name }, name),
    element("span", { className: "soft" }, count === undefined ? "new" : grouped(count)));
  }

  #editor({ name, count }) {
    const rename = ({ key: pressed, isComposing, target }) => {
      if (pressed === "Enter" && !isComposing) this.actions.change("rename", { name, to: target.value });
    };
    return element("div", { className: "editor" },
      element("input", { value: name, dir: "auto", "aria-label": `Rename ${name}`, onkeydown: rename }),
      element("span", { className: "soft" }, grouped(count)),
      element("button", { title: "Remove the class", onclick: () => this.actions.change("remove", { name }) }, "×"));
  }

  show() {
    const { classes } = this.session.state;
    const most = classes.reduce((largest, { count }) => Math.max(largest, count), 1);
    fill(byId("classes"), this.editing
      ? classes.map((one) => this.#editor(one))
      : this.#offered().map((one, place) => this.#choice(one, place, most)));
    this.#input.placeholder = this.editing ? "Add a class" : "Find or add a class";
    byId("edit").setAttribute("aria-pressed", this.editing);
    fill(byId("hint"), this.editing
      ? ["Change a name and press ", key("Enter"), ". Another class's name merges the two."]
      : classes.length > 1 && ["Hold ", key("Shift"), " to give several, then press ", key("Enter"), "."]);
  }
}
