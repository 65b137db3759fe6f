// Joins the data, the map, the panel and the controls.

import { byId, counted, element, grouped, offerThemes } from "../common/dom.js";
import { Atlas } from "./atlas.js";
import { Camera, followKeys, followPointer } from "./camera.js";
import { Painter } from "./painter.js";
import { Panel, listRow, selects } from "./panel.js";
import { shade } from "./shading.js";

const atlas = new Atlas(JSON.parse(byId("data").textContent));
const camera = new Camera(byId("map"), atlas.grid);
const painter = new Painter(byId("map"), atlas, camera);
const state = { selection: null, words: [], matches: null };
const panel = new Panel(byId("panel"), atlas, {
  select,
  search(text) {
    byId("search").value = text.includes(" ") ? `"${text}"` : text;
    state.selection = null;
    narrow();
  },
  renamed() {
    painter.setRegions();
    recolour();
    select(state.selection);
  },
});

function select(selection) {
  state.selection = selection;
  const units = [...atlas.units.keys()].filter((u) => selection && selects(atlas, selection, atlas.units[u], u));
  painter.outline("selection", new Set(units));
  panel.show(selection, state.matches, state.words);
}

/** Applies the search and the filter. Quotes keep a phrase together. */
function narrow() {
  state.words = [...byId("search").value.matchAll(/"([^"]+)"|[^\s"]+/g)].map((found) => found[1] ?? found[0]);
  state.matches = state.words.length ? atlas.search(state.words) : null;
  const field = atlas.fields[byId("filter-field").value];
  if (field) {
    const value = field.values[byId("filter-value").value];
    state.matches = (state.matches ?? atlas.documents).filter((item) => field.valueOf(item) === value);
  }
  recolour();
  select(state.selection);
}

const options = (pairs) => pairs.map(([value, text]) => element("option", { value }, text));

function filterBy(field, rank = 0) {
  const mostValues = 2000;
  byId("filter-field").value = field ? atlas.fields.indexOf(field) : "";
  byId("filter-value").hidden = !field;
  byId("filter-value").replaceChildren(...options((field?.values ?? []).slice(0, mostValues)
    .map((value, k) => [k, `${value || "(none)"} (${grouped(field.counts.get(value))})`])));
  byId("filter-value").value = rank;
  narrow();
}

function recolour() {
  const shading = shade(atlas, byId("view").value, state.matches);
  painter.setShading(shading);
  const { title, ramp, ends, field, entries, others } = shading.legend ?? {};
  byId("legend").replaceChildren(...element("div", {},
    title && element("b", {}, title),
    ramp && [element("div", { className: "ramp", style: `background: linear-gradient(90deg, ${ramp})` }),
      element("div", { className: "ends" }, ends.map((end) => element("span", {}, end)))],
    entries?.map(({ value, colour }, rank) => listRow(colour, value || "(none)", "", () => filterBy(field, rank))),
    others > 0 && element("p", { className: "soft" }, `Grey: ${counted(others, "other")}`)).childNodes);
}

function showTip(u) {
  const [tip, unit] = [byId("tip"), atlas.units[u]];
  if (state.pointed === u) return;
  state.pointed = u;
  painter.outline("pointed", new Set(unit ? [u] : []));
  tip.hidden = !unit;
  if (!unit) return;
  tip.replaceChildren(element("b", {}, atlas.groupOf(unit).name), unit.terms.join(", "),
    element("div", { className: "soft" }, counted(unit.count, "document")));
  const [x, y] = camera.toScreen(...atlas.grid.centre(u).map((value) => value + 0.5));
  tip.style.left = `${Math.max(Math.min(x + 6, byId("map").clientWidth - 290), 0)}px`;
  tip.style.top = `${y + tip.offsetHeight + 12 < byId("map").clientHeight ? y + 6 : y - tip.offsetHeight - camera.scale - 6}px`;
}

function setSelecting(selecting) {
  state.selecting = selecting;
  byId("lasso").setAttribute("aria-pressed", selecting);
}

function connectMap() {
  const handlers = {
    point: showTip,
    // A second click on a unit widens the selection to its cluster.
    open(unit) {
      if (unit < 0) select(null);
      else select(state.selection?.unit === unit ? { cluster: atlas.clusters[atlas.units[unit].cluster] } : { unit });
    },
    lasso: (points) => painter.setLasso(points),
    region(region) {
      setSelecting(false);
      select(region.size ? { region } : null);
    },
  };
  followPointer(camera, () => state.selecting, handlers);
  followKeys(camera, handlers);
  camera.moved = () => painter.redraw();
  new ResizeObserver(camera.moved).observe(byId("map"));
  byId("zoom-in").onclick = () => camera.zoomBy(1.6);
  byId("zoom-out").onclick = () => camera.zoomBy(1 / 1.6);
  byId("zoom-fit").onclick = () => camera.fit();
  byId("lasso").onclick = () => setSelecting(!state.selecting);
}

function connectHeader() {
  byId("title").textContent = atlas.title || "Topic map";
  document.title = `${byId("title").textContent} · lexatlas`;
  byId("summary").textContent = counted(atlas.total, "document") + (atlas.sampled
    ? `. Sizes count them all; search, lists and exports use a random sample of ${grouped(atlas.documents.length)}.`
    : "");
  const fields = atlas.fields.map((field, k) => [k, field.name]);
  byId("view").append(...options([["clusters", "Clusters"], ["density", "Density"], ["u-matrix", "U-matrix"], ...fields]));
  byId("view").onchange = recolour;
  byId("filter").hidden = !fields.length;
  byId("filter-field").append(...options([["", "None"], ...fields]));
  byId("filter-field").onchange = () => filterBy(atlas.fields[byId("filter-field").value]);
  byId("filter-value").onchange = narrow;
  byId("search").oninput = () => {
    clearTimeout(state.timer);
    state.timer = setTimeout(narrow, 120);
  };
  offerThemes(byId("theme"), () => painter.redraw());
  document.onkeydown = (event) => {
    if (event.target.matches("input, select")) return;
    if (event.key === "Escape") select(null);
    if (event.key !== "/") return;
    event.preventDefault();
    byId("search").focus();
  };
}

connectMap();
connectHeader();
painter.setRegions();
narrow();
