// Search by whole words. Quotes keep a phrase together, and a star leaves one end of a word open.

import { folded, isWordBoundary } from "./words.js";

/** A word or a phrase to find. */
class Needle {
  constructor(typed) {
    const [, before, text, after] = /^(\**)(.*?)(\**)$/su.exec(typed.trim());
    const source = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]");
    Object.assign(this, { text, pattern: new RegExp(source, "giu"), openStart: Boolean(before), openEnd: Boolean(after) });
  }

  /** The first [start, end] at or after `from`, or null. */
  find(text, from = 0) {
    this.pattern.lastIndex = from;
    for (let found; (found = this.pattern.exec(text));) {
      const [start, end] = [found.index, found.index + found[0].length];
      if ((this.openStart || isWordBoundary(text, start)) && (this.openEnd || isWordBoundary(text, end))) return [start, end];
      this.pattern.lastIndex = start + [...found[0]][0].length;
    }
    return null;
  }
}

export class Query {
  /** Phones type curly quotes. */
  constructor(typed) {
    const parts = [...folded(typed).replace(/[“”„]/g, '"').matchAll(/"[^"]+"\*?|[^\s"]+/g)];
    this.needles = parts.map(([part]) => new Needle(part.replaceAll('"', ""))).filter(({ text }) => text);
  }

  /** The documents that hold every needle, or null if there is none. Without texts, a unit's terms speak for its documents. */
  search(atlas) {
    if (!this.needles.length) return null;
    return atlas.documents.filter((item) => {
      item.folded ??= folded([item.id, ...(atlas.hasText ? [item.text] : atlas.units[item.unit]?.terms ?? []), ...item.values].join("\0"));
      return this.needles.every((needle) => needle.find(item.folded));
    });
  }

  /** A text in pieces, of which every second one is a match. */
  pieces(text) {
    const spans = [];
    for (const needle of this.needles) {
      for (let span = needle.find(text); span; span = needle.find(text, span[1])) spans.push(span);
    }
    const cuts = [0];
    for (const [start, end] of spans.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
      if (start >= cuts.at(-1)) cuts.push(start, end);
    }
    return cuts.map((cut, k) => text.slice(cut, cuts[k + 1]));
  }
}
