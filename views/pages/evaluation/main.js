// The figures of `evaluate`, its confusion matrix and its worst mistakes.

import { byId, element, grouped, offerThemes, percent } from "../common/dom.js";

const result = JSON.parse(byId("data").textContent);
const { labels, matrix } = result.confusion;
const note = (text) => element("p", { className: "soft" }, text);
const section = (title, ...content) => element("section", {}, element("h2", {}, title), content);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function list(header, rows) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("table", { className: "list" }, row("th", header), rows.map((cells) => row("td", cells)));
}

function figures() {
  const figure = (name, value) => element("div", { className: "figure" }, element("b", {}, value), name);
  return element("div", { className: "figures" },
    figure(result.multiLabel ? "all labels right" : "accuracy", percent(result.accuracy, 1)),
    result.multiLabel && figure("micro F1", result.micro_f1.toFixed(3)),
    figure("macro F1", result.macro_f1.toFixed(3)),
    result.calibration_error !== null && figure("calibration error", result.calibration_error.toFixed(3)),
    figure("documents", grouped(result.documents)));
}

/** Blue for right and orange for wrong, each as strong as its share of the row. */
function confusionMatrix() {
  const mostClasses = 40;
  const errors = labels.map((_, c) => sum(matrix[c]) + sum(matrix.map((row) => row[c])) - 2 * matrix[c][c]);
  const shown = [...labels.keys()].sort((a, b) => errors[b] - errors[a]).slice(0, mostClasses).sort((a, b) => a - b);
  const cell = (truly, given) => {
    const count = matrix[truly][given];
    const strength = 0.8 * Math.sqrt(count / (sum(matrix[truly]) || 1));
    return element("td", {
      title: `${labels[truly]} taken for ${labels[given]}: ${grouped(count)}`,
      style: `background: rgb(${truly === given ? "86 160 222" : "238 120 60"} / ${strength})`,
    }, count > 0 && String(count));
  };
  const header = (c) => element("th", { title: labels[c] }, labels[c]);
  return section("Confusion matrix",
    note(["Rows are the true labels, and columns the model's.",
      labels.length > mostClasses && ` These are the ${mostClasses} most confused of ${labels.length} classes.`]),
    element("div", { className: "wide" }, element("table", { id: "matrix" },
      element("tr", {}, element("th"), shown.map(header)),
      shown.map((truly) => element("tr", {}, header(truly), shown.map((given) => cell(truly, given)))))));
}

function mistake({ id, text, truth, predicted, score }) {
  return element("details", {},
    element("summary", {}, element("b", {}, truth.map((c) => labels[c]).join(", ")), " taken for ",
      element("b", {}, labels[predicted]), element("span", { className: "soft" }, ` · ${score.toFixed(2)} · ${id}`),
      element("div", { className: "snippet", dir: "auto" }, text.slice(0, 260))),
    element("div", { className: "whole", dir: "auto" }, text));
}

byId("report").append(
  figures(),
  confusionMatrix(),
  element("div", { className: "columns" },
    section("Classes", note("The weakest first."), list(["class", "precision", "recall", "F1", "documents"],
      [...result.classes].sort((a, b) => a.f1 - b.f1).map(({ label, precision, recall, f1, support }) =>
        [label, precision.toFixed(3), recall.toFixed(3), f1.toFixed(3), grouped(support)]))),
    section("Coverage against precision", note("For choosing predict --min-score."), list(["least score", "answered", "right"],
      result.coverage.map((row) => [row.min_score.toFixed(2), percent(row.coverage, 1), percent(row.precision, 1)]))),
    section("Accuracy against the share answered",
      result.thresholds.map(({ wanted, min_score: least, coverage }) => note(`For a precision of ${percent(wanted, 1)}: ` +
        (least === null ? "no least score reaches it." : `--min-score ${least}, which answers ${percent(coverage, 1)}.`))),
      list(["answered", "right", "least score"], [...result.by_share].reverse().filter((_, i) => i % 2 === 0)
        .map((row) => [percent(row.coverage, 1), percent(row.precision, 1), String(row.min_score)])))),
  section("Worst mistakes", note(result.mistakes.length ? "The surest first. Some may be wrong labels." : "There are none."),
    result.mistakes.map(mistake)),
);
offerThemes(byId("theme"), () => {});
