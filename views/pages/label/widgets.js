// Pieces that several parts of the page use.

import { element } from "../common/dom.js";

export const note = (...content) => element("p", { className: "soft" }, content);
export const chip = (name) => element("span", { className: "chip", dir: "auto" }, name);
export const key = (name) => element("kbd", {}, name);
export const folded = (text) => text.normalize("NFKC").toLowerCase();
export const fill = (node, ...content) => node.replaceChildren(...content.flat(Infinity).filter(Boolean));

/** The text, with some of its whole words marked. */
export function withWords(text, words) {
  const parts = [""];
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)) {
    if (words.includes(folded(segment))) parts.push(element("mark", {}, segment), "");
    else parts[parts.length - 1] += segment;
  }
  return parts;
}

/** The text, with some phrases marked wherever they stand. */
export function withPhrases(text, phrases) {
  if (!phrases.length) return text;
  const pattern = phrases.map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return text.split(new RegExp(`(${pattern})`, "iu")).map((part, i) => (i % 2 ? element("mark", {}, part) : part));
}
