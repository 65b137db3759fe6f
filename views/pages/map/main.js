// Joins the data, the session and the parts of the page that show it.

import { byId, offerThemes } from "../common/dom.js";
import { MapView } from "./canvas/map_view.js";
import { viewsOf } from "./canvas/shading.js";
import { Controls } from "./controls.js";
import { Atlas } from "./data/atlas.js";
import { Panel } from "./panel/panel.js";
import { Session } from "./session.js";
import { TableView } from "./table.js";
import { TimeSlider } from "./time_slider.js";

let newsTimer = 0;

/** For as long as it takes to read. */
function showNews(text) {
  byId("news").textContent = text;
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => byId("news").replaceChildren(), 3000 + 60 * text.length);
}

const atlas = new Atlas(JSON.parse(byId("data").textContent));
const views = viewsOf(atlas);
const session = new Session(atlas, views[0], { change: showAll, news: showNews });
const mapView = new MapView(session);
const pageParts = [
  new Controls(session, views), mapView, new TimeSlider(session), new TableView(byId("table"), session), new Panel(byId("panel"), session),
];

function showAll() {
  for (const part of pageParts) part.show();
}

offerThemes(byId("theme"), () => mapView.painter.redraw());
showAll();
