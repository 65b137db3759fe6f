// A document's most similar ones, found when they are asked for. The map is the index: only the
// documents near it are read, so the time does not grow with the collection.

import { tally } from "../../common/numbers.js";
import { termsOf } from "./words.js";

const lettersOfEach = 1500;
const lettersInAll = 2_000_000;
const mostCandidates = 30_000;
const frequencySample = 2000;

const opening = (item) => item.text.slice(0, lettersOfEach);

export class Similarity {
  constructor(atlas) {
    this.atlas = atlas;
  }

  /** Best first. */
  mostSimilar(item, count = 20) {
    const likeness = this.atlas.hasText ? this.cosineTo(item) : () => 1;
    const scored = this.candidates(item).map((other) => (
      { other, score: likeness(other) * (3 + this.nearness(item, other)), gap: Math.abs(other.fit - item.fit) }));
    return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score || a.gap - b.gap)
      .slice(0, count).map(({ other }) => other);
  }

  /** From 0 to 1: half for sharing a leaf, and half for sharing a unit. */
  nearness(item, other) {
    if (item.unit < 0 || other.unit < 0) return 0;
    return ((item.home === other.home) + 1 / (1 + this.atlas.grid.distance(item.unit, other.unit))) / 2;
  }

  /** As many as can be read in a moment, nearest first. */
  candidates(item) {
    const { atlas } = this;
    const nearness = atlas.documents.map((other) => this.nearness(item, other));
    const chosen = [];
    let letters = 0;
    for (const other of [...atlas.documents].sort((a, b) => nearness[b.number] - nearness[a.number])) {
      if (letters > lettersInAll || chosen.length === mostCandidates) break;
      if (other !== item) chosen.push(other);
      letters += opening(other).length;
    }
    return chosen;
  }

  /** Of TF-IDF vectors. */
  cosineTo(item) {
    const own = this.vectorOf(item);
    return (other) => {
      let product = 0;
      this.vectorOf(other).forEach((weight, term) => (product += weight * (own.get(term) ?? 0)));
      return product;
    };
  }

  /** Of length 1, with weights (1 + ln tf) * idf. */
  vectorOf(item) {
    const { idf, rarest } = (this.rarity ??= this.measureRarity());
    const vector = tally(termsOf(opening(item)));
    vector.forEach((count, term) => vector.set(term, (1 + Math.log(count)) * (idf.get(term) ?? rarest)));
    const length = Math.hypot(...vector.values());
    vector.forEach((weight, term) => vector.set(term, weight / length));
    return vector;
  }

  /** From documents spread evenly over the collection. */
  measureRarity() {
    const { documents } = this.atlas;
    const sample = documents.filter((_, d) => d % Math.ceil(documents.length / frequencySample) === 0);
    const frequencies = tally(sample.flatMap((item) => [...new Set(termsOf(opening(item)))]));
    const idfOf = (frequency) => Math.log((sample.length + 2) / (frequency + 1));
    return { idf: new Map([...frequencies].map(([term, frequency]) => [term, idfOf(frequency)])), rarest: idfOf(0) };
  }
}
