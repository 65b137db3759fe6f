// Draws the map: cells and borders, then documents and labels as the zoom allows.

const fontFamily = 'system-ui, "Segoe UI", Roboto, "Noto Sans", sans-serif';
const goldenAngle = Math.PI * (3 - Math.sqrt(5));
/** Pixels to a unit, from which its own terms and documents are shown. */
const closeScale = 74;

export class Painter {
  constructor(canvas, atlas, camera) {
    Object.assign(this, { canvas, atlas, camera, grid: atlas.grid, context: canvas.getContext("2d") });
    this.outlines = new Map();
  }

  /** Gathers the cells into one path for each colour and strength. */
  setShading(shading) {
    this.shading = shading;
    const fills = new Map();
    shading.colours.forEach((colour, unit) => {
      const strength = shading.strengths[unit];
      const opacity = strength < 0 ? 0.08 : 0.22 + (0.78 * Math.ceil(strength * 8)) / 8;
      const key = `${colour} ${opacity}`;
      if (!fills.has(key)) fills.set(key, { colour, opacity, path: new Path2D() });
      this.grid.addCell(fills.get(key).path, unit);
    });
    this.fills = [...fills.values()];
    this.redraw();
  }

  /** After clusters have been merged or parted. */
  setRegions() {
    const { units } = this.atlas;
    const borders = (differ) => this.grid.borders(units.keys(), (a, b) => b > a && differ(units[a], units[b]));
    this.regionBorders = borders((a, b) => this.atlas.groupOf(a) !== this.atlas.groupOf(b));
    this.partBorders ??= borders((a, b) => a.cluster !== b.cluster || a.part !== b.part);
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
    this.drawLabels(visible);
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
    if (camera.zoom > 1.5) this.stroke(this.partBorders, this.paper, Math.min(camera.scale / 16, 3));
    context.globalAlpha = 1;
    const thin = this.shading.legend ? 0.4 : 1;
    this.stroke(this.regionBorders, this.paper, thin * Math.min(Math.max(camera.scale / 6, 2), 8));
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

  /** Clusters first, sub-clusters once there is room, and at last each unit's terms. */
  drawLabels(visible) {
    const { atlas, camera } = this;
    this.taken = [];
    const room = ({ area }) => camera.scale * Math.sqrt(area);
    if (visible.length) {
      for (const unit of visible) {
        const [x, y] = this.grid.centre(unit);
        const lines = atlas.units[unit].count ? atlas.units[unit].terms.slice(0, 3) : [];
        this.drawLabel(lines, { x, y }, Math.min(camera.scale / 7, 17), 500, true);
      }
      return;
    }
    for (const group of atlas.groups.filter(({ area }) => area)) {
      const fine = camera.zoom > 1.5 && group.parts.length > 1;
      const lines = group.name.split(", ").slice(0, fine ? 1 : 3);
      const letters = Math.max(...lines.map((line) => line.length * 0.6), 9);
      this.drawLabel(lines, group, Math.min(Math.max(room(group) / letters, 11), 24), 700, camera.zoom > 1);
    }
    if (camera.zoom <= 1.5) return;
    for (const cluster of atlas.clusters.filter(({ parts }) => parts.length > 1)) {
      for (const part of cluster.parts.filter((part) => room(part) > 40)) {
        this.drawLabel(part.label.split(", "), part, Math.min(Math.max(room(part) / 10, 11), 15), 500, true);
      }
    }
  }

  /** A label that would cover another is nudged, and then loses lines. */
  drawLabel(lines, anchor, size, weight, mayLeave) {
    const { context, canvas } = this;
    const fontOf = (line) => (line ? `400 ${0.85 * size}px ${fontFamily}` : `${weight} ${size}px ${fontFamily}`);
    const widths = lines.map((text, line) => {
      context.font = fontOf(line);
      return context.measureText(text).width;
    });
    const [anchorX, anchorY] = this.camera.toScreen(anchor.x, anchor.y);
    for (let count = lines.length; count > 0; count--) {
      const [width, height] = [Math.max(...widths.slice(0, count)) + 4, 1.12 * size * count];
      const x = mayLeave ? anchorX : Math.min(Math.max(anchorX, width / 2 + 66), canvas.clientWidth - width / 2);
      const isFree = (y) => this.taken.every((box) =>
        2 * Math.abs(box.x - x) >= box.width + width || 2 * Math.abs(box.y - y) >= box.height + height);
      const y = [0, 1, -1, 2, -2].map((nudge) => anchorY + nudge * size).find(isFree);
      if (y === undefined) continue;
      this.taken.push({ x, y, width, height });
      Object.assign(context, { textAlign: "center", fillStyle: this.ink, strokeStyle: this.paper, lineWidth: 3 });
      lines.slice(0, count).forEach((text, line) => {
        const baseline = y - height / 2 + size * (0.85 + 1.1 * line);
        context.font = fontOf(line);
        context.globalAlpha = this.shading.legend ? 0.85 : 0.35;
        context.strokeText(text, x, baseline);
        context.globalAlpha = 1;
        context.fillText(text, x, baseline);
      });
      return;
    }
  }
}
