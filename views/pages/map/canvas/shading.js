// What colour each unit gets in each view. A shading has `colours` and `strengths` per unit, a
// `legend`, and perhaps `colourOf(document)`.

import { quantile, sum } from "../../common/numbers.js";

// Paul Tol's "muted" and "light" schemes, and viridis: all are safe with colour blindness.
const categoryColours = [
  "#cc6677", "#6f63c4", "#ddcc77", "#2a8f4d", "#88ccee", "#a8467a", "#44aa99", "#999933", "#c273b4", "#ee8866",
  "#77aadd", "#ffaabb", "#bbcc33", "#8c5a3c", "#332288", "#cceecc", "#882255", "#ffdd44", "#225555", "#ccbbee",
];
const otherColour = "#9aa3ad";
const viridis = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/** In a few steps, so that units of one colour can be drawn together. */
function rampColour(share) {
  const place = (Math.round(Math.min(Math.max(share, 0), 1) * 31) / 31) * (viridis.length - 1);
  const low = Math.min(Math.floor(place), viridis.length - 2);
  return `rgb(${viridis[low].map((part, k) => Math.round(part + (viridis[low + 1][k] - part) * (place - low)))})`;
}

/** A few extreme units would otherwise take most of the ramp. */
function rampShading(title, numbers, show) {
  const [low, high] = [quantile(numbers, 0.02), quantile(numbers, 0.98)];
  const colourAt = (number) => (Number.isFinite(number) ? rampColour((number - low) / (high - low || 1)) : otherColour);
  return {
    colours: numbers.map(colourAt),
    strengths: numbers.map((number) => (Number.isFinite(number) ? 1 : 0)),
    colourAt,
    legend: { title, ramp: [0, 0.25, 0.5, 0.75, 1].map(rampColour), ends: [low, high].map(show) },
  };
}

/** Fuller units are stronger. */
function fullness(counts) {
  const full = quantile(counts.filter(Boolean), 0.9) || 1;
  return counts.map((count) => Math.sqrt(Math.min(count / full, 1)));
}

function categoryShading(field, held) {
  const ranks = new Map(field.values.map((value, rank) => [value, rank]));
  const colourAt = (value) => categoryColours[ranks.get(value)] ?? otherColour;
  const leaders = held.map((documents) => {
    const counts = new Map();
    let leader = null;
    for (const value of documents.map(field.valueOf)) {
      counts.set(value, (counts.get(value) ?? 0) + 1);
      if (counts.get(value) > (counts.get(leader) ?? 0)) leader = value;
    }
    return { value: leader, share: counts.get(leader) / documents.length || 0 };
  });
  const entries = field.values.slice(0, categoryColours.length).map((value) => ({ value, colour: colourAt(value) }));
  return {
    colours: leaders.map(({ value }) => colourAt(value)),
    strengths: leaders.map(({ share }) => share),
    colourOf: (item) => colourAt(field.valueOf(item)),
    legend: { title: `Commonest ${field.name}`, field, entries, others: field.values.length - entries.length },
  };
}

function numberShading(field, held) {
  const means = held.map((documents) => {
    const numbers = documents.map(field.numberOf).filter(Number.isFinite);
    return sum(numbers) / numbers.length;
  });
  const shading = rampShading(`Mean ${field.name}`, means, field.show);
  return { ...shading, colourOf: (item) => shading.colourAt(field.numberOf(item)) };
}

function groupShading(level, counts) {
  return {
    colours: level.owners.map(({ colour }) => colour),
    strengths: fullness(counts),
    colourOf: (item) => level.groupOf(item).colour,
  };
}

/** What the map can be coloured by. Each view has a `name`, and makes a shading from {level, held, counts}. */
export function viewsOf(atlas) {
  const view = (name, make) => ({ name, make });
  const figure = (number) => String(Number(number.toPrecision(3)));
  return [
    view("Clusters", ({ level, counts }) => groupShading(level, counts)),
    view("Density", ({ counts }) => rampShading("Documents on a unit", counts.map((count) => count || NaN), String)),
    view("U-matrix", () => rampShading("Distance to neighbours", atlas.units.map(({ height }) => height), figure)),
    ...atlas.fields.map((field) => view(field.name, ({ held }) => (field.numberOf ? numberShading : categoryShading)(field, held))),
    ...atlas.planes.map(({ name, values }) => view(`Plane: ${name}`, () => rampShading(name, values, figure))),
  ];
}

/** `matches` are the documents that pass the search and filter, or null for all. */
export function shade(level, view, matches) {
  const { units } = level.atlas;
  const held = units.map((unit) => (matches ? [] : unit.documents));
  for (const item of matches ?? []) held[item.unit]?.push(item);
  const counts = units.map((unit, u) => (matches ? held[u].length : unit.count));
  const shading = view.make({ level, held, counts });
  if (matches || level.atlas.visiting) shading.strengths = shading.strengths.map((strength, u) => (counts[u] ? strength : -1));
  return { ...shading, held };
}
