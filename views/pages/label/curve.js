// Accuracy against the number of labels, on documents that were drawn at random.

import { counted, element, grouped } from "../common/dom.js";
import { note } from "./widgets.js";

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity));
  return node;
}

const whole = (share) => `${Math.round(100 * share)}%`;

function chart(points) {
  const [left, right, top, bottom] = [38, 284, 8, 84];
  const most = points.at(-1).labels;
  const x = (labels) => left + ((right - left) * labels) / most;
  const y = (share) => bottom - (bottom - top) * share;
  const line = (name) => points.map((point) => `${x(point.labels)},${y(point[name])}`);
  return shape("svg", { viewBox: "0 0 292 104", role: "img", "aria-label": "Accuracy against the number of labels" },
    [0, 0.5, 1].map((share) => [
      shape("line", { x1: left, x2: right, y1: y(share), y2: y(share) }),
      shape("text", { x: left - 6, y: y(share) + 4 }, whole(share)),
    ]),
    shape("text", { x: left + 4, y: bottom + 16 }, "0"),
    shape("text", { x: right + 4, y: bottom + 16 }, counted(most, "label")),
    shape("polygon", { points: [...line("high"), ...line("low").reverse()].join(" ") }),
    shape("polyline", { points: line("accuracy").join(" ") }),
    points.map(({ labels, accuracy }) => shape("circle", { cx: x(labels), cy: y(accuracy), r: 3 },
      shape("title", {}, `${whole(accuracy)} with ${counted(labels, "label")}`))));
}

export function curveView({ tests, needed, points }) {
  if (!points.length) {
    return note("Every fourth document is drawn at random, and only those test the model. ",
      tests < needed ? `The curve starts at ${needed} of them; there are ${tests}.` : "The others need two classes.");
  }
  const { accuracy, low, high } = points.at(-1);
  return [
    element("p", { className: "figure" }, element("b", {}, whole(accuracy)),
      element("span", { className: "soft" }, ` probably ${whole(low)} to ${whole(high)}`)),
    chart(points),
    note(`On the ${grouped(tests)} documents drawn at random, which these models did not learn from.`),
  ];
}
