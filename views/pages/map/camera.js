// Which part of the map is in view, and the pointer's and keyboard's hold on it.

export class Camera {
  constructor(canvas, grid) {
    Object.assign(this, { canvas, grid, moved: () => {} });
    this.fit();
  }

  /** Pixels to a step of the grid. */
  get scale() {
    const { canvas, grid } = this;
    return this.zoom * Math.max(Math.min((canvas.clientWidth * 0.88 - 30) / grid.width, (canvas.clientHeight - 40) / grid.height), 0.1);
  }

  toScreen(x, y) {
    return [this.canvas.clientWidth / 2 + (x - this.x) * this.scale, this.canvas.clientHeight / 2 + (y - this.y) * this.scale];
  }

  toGrid(x, y) {
    return [this.x + (x - this.canvas.clientWidth / 2) / this.scale, this.y + (y - this.canvas.clientHeight / 2) / this.scale];
  }

  look(x, y) {
    this.x = Math.min(Math.max(x, 0), this.grid.width - 1);
    this.y = Math.min(Math.max(y, 0), this.grid.height - 1);
    this.moved();
  }

  fit() {
    this.zoom = 1;
    this.look((this.grid.width - 1) / 2, (this.grid.height - 1) / 2);
  }

  /** The point (x, y) of the grid stays where it is. */
  zoomBy(factor, x = this.x, y = this.y) {
    const before = this.zoom;
    this.zoom = Math.max(before * Math.min(factor, Math.max(220 / this.scale, 4 / before)), 1);
    if (this.zoom === 1) this.fit();
    else this.look(x + ((this.x - x) * before) / this.zoom, y + ((this.y - y) * before) / this.zoom);
  }

  reveal(unit) {
    const [x, y] = this.toScreen(...this.grid.centre(unit));
    const inView = x > 0 && y > 0 && x < this.canvas.clientWidth && y < this.canvas.clientHeight;
    if (!inView) this.look(...this.grid.centre(unit));
  }
}

/** Calls `on.point(unit)`, `on.open(unit)`, `on.lasso(points)` and `on.region(units)`. */
export function followPointer(camera, isSelecting, on) {
  const { canvas, grid } = camera;
  const placeOf = (event) => camera.toGrid(event.offsetX, event.offsetY);
  let drag = null;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { start: event, held: placeOf(event), lasso: event.shiftKey || isSelecting() ? [placeOf(event)] : null };
  };
  canvas.onpointermove = (event) => {
    const [x, y] = placeOf(event);
    on.point(drag ? -1 : grid.unitAt(x, y));
    if (!drag) return;
    drag.far ||= Math.hypot(event.clientX - drag.start.clientX, event.clientY - drag.start.clientY) > 4;
    if (drag.lasso) on.lasso((drag.lasso = [...drag.lasso, [x, y]]));
    else if (drag.far) camera.look(camera.x + drag.held[0] - x, camera.y + drag.held[1] - y);
  };
  canvas.onpointerup = (event) => {
    if (drag && !drag.far) on.open(grid.unitAt(...placeOf(event)));
    else if (drag?.lasso) on.region(unitsInside(grid, drag.lasso));
    canvas.onpointercancel();
  };
  canvas.onpointercancel = () => {
    drag = null;
    on.lasso(null);
  };
  canvas.onpointerleave = () => on.point(-1);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    on.point(-1);
    camera.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), ...placeOf(event));
  }, { passive: false });
}

/** A straight drag encloses nothing, so it stands for the rectangle that it crosses. */
function unitsInside(grid, points) {
  const context = document.createElement("canvas").getContext("2d");
  const within = (path) => grid.unitsWithin(0, 0, grid.width, grid.height)
    .filter((unit) => context.isPointInPath(path, ...grid.centre(unit)));
  const enclosed = within(new Path2D(`M${points.join(" ")}z`));
  const [[left, top], [right, bottom]] = [points[0], points.at(-1)];
  const crossed = within(new Path2D(`M${left} ${top}H${right}V${bottom}H${left}z`));
  return new Set(enclosed.length * 5 < crossed.length ? crossed : enclosed);
}

/** With the same handlers as the pointer. */
export function followKeys(camera, on) {
  const { canvas, grid } = camera;
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  let cursor = [grid.columns >> 1, grid.rows >> 1];
  let corner = cursor;
  const move = ([across, down], extend) => {
    if (grid.unit(cursor[0] + across, cursor[1] + down) >= 0) cursor = [cursor[0] + across, cursor[1] + down];
    if (!extend) corner = cursor;
    camera.reveal(grid.unit(...cursor));
    on.point(grid.unit(...cursor));
    if (!extend) return;
    const between = (value, axis) => (value - cursor[axis]) * (value - corner[axis]) <= 0;
    on.region(new Set(grid.unitsWithin(0, 0, grid.width, grid.height)
      .filter((unit) => between(unit % grid.columns, 0) && between(Math.floor(unit / grid.columns), 1))));
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in steps) move(steps[event.key], event.shiftKey);
    else if (event.key === "Enter" || event.key === " ") on.open(grid.unit(...cursor));
    else if (event.key === "+" || event.key === "=") camera.zoomBy(1.6, ...grid.centre(grid.unit(...cursor)));
    else if (event.key === "-") camera.zoomBy(1 / 1.6);
    else if (event.key === "0") camera.fit();
    else return;
    event.preventDefault();
  };
  canvas.onblur = () => on.point(-1);
}
