// The workbench: what each key does, and what the page shows.

import { byId, counted, grouped, offerThemes } from "../common/dom.js";
import { cardView, emptyView, proposalOf } from "./card.js";
import { ClassList } from "./classes.js";
import { curveView } from "./curve.js";
import { Search } from "./search.js";
import { Session } from "./session.js";
import { fill } from "./widgets.js";

const session = new Session({ show, progress, fail });
const classList = new ClassList(session, {
  choose: (name) => session.later(() => answer(name)),
  ticksChanged: showCard,
  change: (path, body) => session.later(() => session.send(path, body)),
});
const search = new Search(session, (number) => goTo("label", { document: number }));

function fail(message) {
  byId("failure").hidden = !message;
  byId("failure").textContent = message;
}

function describe({ action, documents, names }) {
  if (action === "skip") return "Skipped one";
  if (action === "add") return `Added “${names[0]}”`;
  if (action === "rename") return names[1] ? `“${names[0]}” became “${names[1]}”` : `Removed “${names[0]}”`;
  return `Labelled ${documents === 1 ? "one" : counted(documents, "document")} “${names.join("”, “")}”`;
}

function progress(cardToo) {
  const { input, output, documents, labelled, skipped, last, doubts, busy, curve, failure } = session.state;
  byId("input").textContent = input;
  byId("counts").textContent =
    `${grouped(labelled)} of ${grouped(documents)} labelled${skipped ? `, ${grouped(skipped)} skipped` : ""} · saved in ${output}`;
  byId("doubts").textContent = doubts ? grouped(doubts) : "";
  byId("last").textContent = last ? describe(last) : "";
  byId("undo").disabled = !last;
  byId("busy").hidden = !busy;
  fill(byId("curve"), curveView(curve));
  if (failure) fail(failure);
  if (cardToo && !classList.editing) showCard();
}

function showCard() {
  const { state, view } = session;
  fill(byId("card"), state.card ? cardView(state.card, classList.ticked, { accept, skip }) : emptyView(view, state));
  classList.show();
}

async function show() {
  for (const view of ["label", "search", "review"]) byId(`to-${view}`).setAttribute("aria-pressed", view === session.view);
  byId("card").hidden = session.view === "search";
  classList.ticked = [];
  fail("");
  progress(false);
  showCard();
  if (session.view === "search") await search.run();
}

/** With the ticked classes and the one named, or else with the guess. */
async function answer(name) {
  const { card } = session.state;
  const labels = [...new Set([...classList.ticked, name].filter(Boolean))];
  if (session.view === "search") {
    if (labels.length) await session.send("bulk", { ...search.chosen, labels });
  } else if (card && (labels.length || proposalOf(card).length)) {
    await session.send("label", { ...session.shown, labels: labels.length ? labels : proposalOf(card) });
  }
}

function accept() {
  session.later(() => answer());
}

function skip() {
  session.later(() => session.view !== "search" && session.state.card && session.send("skip", session.shown));
}

function undo() {
  session.later(() => session.state.last && session.send("undo", {}));
}

function goTo(view, body = {}) {
  byId("search").hidden = view !== "search";
  if (view === "search") byId("words").select();
  if (view === "search") byId("words").focus();
  session.later(() => {
    session.view = view;
    classList.editing = false;
    return session.send("show", body);
  });
}

function edit() {
  classList.editing = !classList.editing;
  classList.show();
  if (classList.editing) (byId("classes").querySelector("input") ?? byId("class")).focus();
}

function pressDigit(digit, several) {
  session.later(() => {
    const name = classList.editing ? undefined : classList.withDigit(digit);
    if (name) return several ? classList.tick(name) : answer(name);
  });
}

const scrollText = (direction) => byId("text")?.scrollBy(0, 80 * direction);

const keys = {
  arrowdown: () => scrollText(1),
  arrowup: () => scrollText(-1),
  enter: accept,
  s: skip,
  u: undo,
  c: () => byId("class").focus(),
  e: edit,
  a: () => session.later(() => session.view === "search" && search.widen()),
  r: () => goTo(session.view === "review" ? "label" : "review"),
  "/": () => goTo("search"),
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !session.state) return;
  if (event.key === "Escape") {
    event.target.blur();
    if (event.target !== byId("class") || classList.editing) goTo("label");
    return;
  }
  if (event.target.matches("input:not([type=checkbox]), select")) return;
  if (event.key === "Enter" && (classList.editing || event.target.matches("button"))) return;
  // By its place, since Shift changes what a digit's key types.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const action = keys[event.key.toLowerCase()] ?? (digit && (() => pressDigit(digit, event.shiftKey)));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
};

// Enter is to accept the guess, and not to press again whatever was clicked last.
document.onclick = ({ target, detail }) => {
  if (detail > 0) target.closest("button")?.blur();
};
for (const view of ["label", "search", "review"]) byId(`to-${view}`).onclick = () => goTo(view);
byId("undo").onclick = undo;
byId("edit").onclick = edit;
offerThemes(byId("theme"), () => {});
session.later(() => session.send("state"));
