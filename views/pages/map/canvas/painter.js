// Draws the map: cells and borders, then documents and labels as the zoom allows.

import { Lettering } from "./lettering.js";

const goldenAngle = Math.PI * (3 - Math.sqrt(5));
/** Pixels to a unit, from which its own terms and documents are shown. */
const closeScale = 74;
/** The zoom from which the next level's borders and labels are shown. */
const finerZoom = 1.5;

export class Painter {
  constructor(canvas, atlas, camera) {
    Object.assign(this, { canvas, atlas, camera, grid: atlas.grid, context: canvas.getContext("2d") });
    this.outlines = new Map();
  }

  /** Gathers the cells into one path for each colour and strength. */
  setShading(shading) {
    this.shading = shading;
    // Paler regions would lose the colours that tell them apart.
    const palest = shading.legend ? 0.22 : 0.5;
    const fills = new Map();
    shading.colours.forEach((colour, unit) => {
      const strength = shading.strengths[unit];
      const opacity = strength < 0 ? 0.08 : palest + ((1 - palest) * Math.ceil(strength * 8)) / 8;
      const key = `${colour} ${opacity}`;
      if (!fills.has(key)) fills.set(key, { colour, opacity, path: new Path2D() });
      this.grid.addCell(fills.get(key).path, unit);
    });
    this.fills = [...fills.values()];
    this.redraw();
  }

  setLevel(level) {
    const borders = ({ owners }) => this.grid.borders(owners.keys(), (a, b) => b > a && owners[a] !== owners[b]);
    this.level = level;
    this.regionBorders = borders(level);
    this.finerBorders = level.finer ? borders(level.finer) : new Path2D();
  }

  /** Outlines a set of units, until another takes its name. */
  outline(name, units) {
    this.outlines.set(name, this.grid.borders(units, (_, other) => !units.has(other)));
    this.redraw();
  }

  setLasso(points) {
    this.lasso = points;
    this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  draw() {
    const { canvas, context, camera } = this;
    const style = getComputedStyle(canvas);
    [this.paper, this.ink] = ["--paper", "--ink"].map((name) => style.getPropertyValue(name));
    const ratio = devicePixelRatio;
    canvas.width = canvas.clientWidth * ratio;
    canvas.height = canvas.clientHeight * ratio;
    context.lineCap = context.lineJoin = "round";
    const [left, top] = camera.toScreen(0, 0);
    context.setTransform(ratio * camera.scale, 0, 0, ratio * camera.scale, ratio * left, ratio * top);
    const close = camera.scale >= closeScale && camera.zoom > 3;
    const visible = close
      ? this.grid.unitsWithin(...camera.toGrid(0, 0), ...camera.toGrid(canvas.clientWidth, canvas.clientHeight))
      : [];
    this.drawCells(visible);
    for (const unit of visible) this.drawDocuments(unit);
    for (const path of this.outlines.values()) this.stroke(path, this.ink, 2);
    if (this.lasso) this.stroke(new Path2D(`M${this.lasso.join(" ")}z`), this.ink, 1.5);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    const lettering = new Lettering(context, camera, { ink: this.ink, paper: this.paper, halo: this.shading.legend ? 0.85 : 0.35 });
    if (close) lettering.nameUnits(this.atlas, visible);
    else lettering.nameGroups(this.level, camera.zoom > finerZoom);
  }

  stroke(path, colour, pixels) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = pixels / this.camera.scale;
    this.context.stroke(path);
  }

  drawCells(visible) {
    const { context, camera } = this;
    const dark = document.documentElement.dataset.theme === "dark";
    // Pale text needs a dim ground, and documents need one that is dimmer than they are.
    const dimming = (dark && !this.shading.legend ? 0.66 : 1) * (visible.length ? 0.55 : 1);
    for (const { colour, opacity, path } of this.fills) {
      context.globalAlpha = opacity * dimming;
      context.fillStyle = colour;
      context.fill(path);
    }
    context.globalAlpha = 0.7;
    this.stroke(this.grid.borders(visible, (unit, other) => other > unit), this.paper, 1);
    if (camera.zoom > finerZoom) this.stroke(this.finerBorders, this.paper, Math.min(camera.scale / 16, 3));
    context.globalAlpha = 1;
    const thin = this.shading.legend ? 0.4 : 1;
    this.stroke(this.regionBorders, this.paper, thin * Math.min(Math.max(camera.scale / 6, 1.5), 8));
  }

  /** Dots in a sunflower's spiral, behind the unit's terms. */
  drawDocuments(unit) {
    const { context } = this;
    const documents = this.shading.held[unit].slice(0, 60);
    const [x, y] = this.grid.centre(unit);
    documents.forEach((item, k) => {
      const radius = 0.42 * Math.sqrt((k + 0.5) / Math.max(documents.length, 20));
      context.fillStyle = this.shading.colourOf?.(item) ?? this.shading.colours[unit];
      context.beginPath();
      context.arc(x + radius * Math.cos(k * goldenAngle), y + radius * Math.sin(k * goldenAngle), 0.03, 0, 7);
      context.fill();
    });
  }
}
