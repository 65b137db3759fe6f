// One document, with the model's guess and why.

import { element } from "../common/dom.js";
import { chip, key, note, withWords } from "./widgets.js";

const reasons = {
  suggested: "Worth labelling: it stands for many that the model is unsure of",
  drawn: "Drawn at random, to test the model",
};

/** The classes that Enter gives the document. */
export function proposalOf(card) {
  if (card.doubt) return card.doubt.labels;
  return card.labels.length ? card.labels : card.likeliest.slice(0, 1);
}

function reasonOf(card) {
  if (card.doubt) return "A model that never saw this document doubts its label";
  if (card.labels.length) return "Labelled already";
  if (card.reason === "suggested" && !card.likeliest.length) return "Worth labelling: it is typical of many";
  return reasons[card.reason];
}

function why(card) {
  const row = (name, ...content) => [element("dt", {}, name), element("dd", { dir: "auto" }, content)];
  const explained = card.likeliest.length > 0 && proposalOf(card)[0] === card.likeliest[0];
  return element("dl", {},
    card.labels.length > 0 && row("Labelled", card.labels.map(chip)),
    explained && card.words.length > 0 && row("Because of", card.words.map((word) => [element("mark", {}, word), " "])),
    explained && card.like && row("Like", element("q", {}, card.like)),
    explained && card.likeliest.length > 1 && row("Or else", card.likeliest.slice(1, 3).map(chip)),
    card.topic && row("On the map", chip(card.topic)));
}

/** `ticked` classes take the place of the guess. */
export function cardView(card, ticked, { accept, skip }) {
  const proposal = ticked.length ? ticked : proposalOf(card);
  const details = [card.id, ...Object.entries(card.fields).map(([name, value]) => `${name}: ${value}`)];
  const explained = proposal.length > 0 && proposal[0] === card.likeliest[0];
  return element("article", { "data-id": card.id },
    element("div", { className: "heading" },
      element("span", { className: `reason ${card.doubt ? "doubted" : card.reason}` }, reasonOf(card)),
      element("span", { className: "soft details" }, details.join(" · "))),
    element("div", { id: "text", className: card.text.length < 300 ? "short" : "", dir: "auto", tabIndex: 0 },
      card.text.trim() ? withWords(card.text, explained ? card.words : []) : note("This document has no text."),
      card.cut && note("The rest is not shown.")),
    element("div", { className: "bar" },
      proposal.length
        ? element("button", { id: "accept", onclick: accept },
          element("span", {}, card.doubt && "Change to ", element("b", { dir: "auto" }, proposal.join(" + "))), key("Enter"))
        : element("span", { className: "waiting" }, "No guess yet. Press ", key("C"), " and name its class: the model starts once there are two."),
      element("button", { id: "skip", onclick: skip }, card.labels.length ? "Keep its label " : "Skip ", key("S"))),
    why(card));
}

export function emptyView(view, state) {
  const [title, more] = view === "review"
    ? ["No label is in doubt", "Each is tested by a model that has not seen it. That takes a few labels of each class."]
    : ["Nothing is left to label", state.skipped > 0 && "Search finds those that you skipped."];
  return element("article", { className: "empty" }, element("h2", {}, title), note(more));
}
