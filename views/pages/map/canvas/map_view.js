// The map with its tools, as the session has it.

import { byId } from "../../common/dom.js";
import { selectedUnits } from "../data/selection.js";
import { Camera } from "./camera.js";
import { followKeys, followPointer } from "./gestures.js";
import { showLegend, showTip } from "./overlays.js";
import { Painter } from "./painter.js";
import { shade } from "./shading.js";

export class MapView {
  constructor(session) {
    const camera = new Camera(byId("map"), session.atlas.grid);
    const painter = new Painter(byId("map"), session.atlas, camera);
    Object.assign(this, { session, camera, painter, selecting: false });
    const handlers = {
      point: (unit) => this.point(unit),
      open: (unit) => this.open(unit),
      lasso: (points) => painter.setLasso(points),
      region: (region) => {
        this.setSelecting(false);
        session.select(region.size ? { region } : null);
      },
    };
    followPointer(camera, () => this.selecting, handlers);
    followKeys(camera, handlers);
    camera.moved = () => painter.redraw();
    new ResizeObserver(camera.moved).observe(byId("map"));
    byId("zoom-in").onclick = () => camera.zoomBy(1.6);
    byId("zoom-out").onclick = () => camera.zoomBy(1 / 1.6);
    byId("zoom-fit").onclick = () => camera.fit();
    byId("lasso").onclick = () => this.setSelecting(!this.selecting);
  }

  show() {
    const { level, view, matches, selection } = this.session;
    if (level !== this.painter.level) this.painter.setLevel(level);
    const shading = shade(level, view, matches);
    this.painter.setShading(shading);
    this.painter.outline("selection", selectedUnits(level, selection));
    showLegend(byId("legend"), shading.legend, (field, rank) => this.session.narrow({ filter: { field, rank } }));
  }

  point(unit) {
    if (this.pointed === unit) return;
    this.pointed = unit;
    this.painter.outline("pointed", new Set(unit < 0 ? [] : [unit]));
    showTip(byId("tip"), this.camera, this.session.level, unit);
  }

  /** A second click on a unit widens the selection to its topic. */
  open(unit) {
    const { session } = this;
    if (unit < 0) session.select(null);
    else session.select(session.selection?.unit === unit ? { leaf: session.atlas.units[unit].leaf } : { unit });
  }

  setSelecting(selecting) {
    this.selecting = selecting;
    byId("lasso").setAttribute("aria-pressed", selecting);
  }
}
