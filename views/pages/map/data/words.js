// What a word is, in scripts with spaces and without.

export const folded = (text) => text.normalize("NFKC").toLowerCase();

const wordLetter = String.raw`[\p{L}\p{N}\p{M}]`;
const unspacedLetter = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const spacedLetter = `(?:(?!${unspacedLetter})${wordLetter})`;

const [withinSpaced, withinUnspaced] = [spacedLetter, unspacedLetter].map((letter) => new RegExp(`(?<=${letter})${letter}`, "uy"));
const segmenter = Intl.Segmenter && new Intl.Segmenter("und", { granularity: "word" });

/** Whether no word goes on across this place. A browser without a dictionary lets unspaced words end anywhere. */
export function isWordBoundary(text, at) {
  withinSpaced.lastIndex = withinUnspaced.lastIndex = at;
  if (withinSpaced.test(text)) return false;
  if (!segmenter || !withinUnspaced.test(text)) return true;
  // The dictionary is slow, and needs only the words nearby.
  const start = Math.max(at - 24, 0);
  return segmenter.segment(text.slice(start, at + 24)).containing(at - start).index === at - start;
}

const runs = new RegExp(`${spacedLetter}+|${unspacedLetter}+`, "gu");
const unspacedRun = new RegExp(`^${unspacedLetter}`, "u");

/** To compare texts by: words, or without spaces each pair of letters, which needs no dictionary. */
export function termsOf(text) {
  const terms = [];
  for (const run of folded(text).match(runs) ?? []) {
    if (run.length < 3 || !unspacedRun.test(run)) terms.push(run);
    else for (let at = 2; at <= run.length; at++) terms.push(run.slice(at - 2, at));
  }
  return terms;
}
