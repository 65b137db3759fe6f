// The hold that a mouse, fingers and the keyboard have on the map.

/** Calls `on.point(unit)`, `on.open(unit)`, `on.lasso(points)` and `on.region(units)`. */
export function followPointer(camera, isSelecting, on) {
  const { canvas, grid } = camera;
  const pixelOf = (event) => [event.offsetX, event.offsetY];
  const placeOf = (event) => camera.toGrid(...pixelOf(event));
  const fingers = new Map();
  let drag = null;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, pixelOf(event));
    // A second finger makes it a pinch, whatever the first had begun.
    drag = fingers.size > 1 ? { far: true }
      : { start: pixelOf(event), lasso: event.shiftKey || isSelecting() ? [placeOf(event)] : null };
  };
  canvas.onpointermove = (event) => {
    on.point(drag ? -1 : grid.unitAt(...placeOf(event)));
    if (!fingers.has(event.pointerId)) return;
    drag.far ||= pixelsApart(drag.start, pixelOf(event)) > (event.pointerType === "touch" ? 10 : 4);
    if (!drag.far) return;
    const before = gripOf(fingers);
    fingers.set(event.pointerId, pixelOf(event));
    if (drag.lasso) on.lasso((drag.lasso = [...drag.lasso, placeOf(event)]));
    else followGrip(camera, before, gripOf(fingers));
  };
  canvas.onpointerup = (event) => {
    if (drag && !drag.far) on.open(grid.unitAt(...placeOf(event)));
    else if (drag?.lasso) on.region(unitsInside(grid, drag.lasso));
    canvas.onpointercancel(event);
  };
  canvas.onpointercancel = (event) => {
    fingers.delete(event.pointerId);
    if (!fingers.size) drag = null;
    on.lasso(null);
  };
  canvas.onpointerleave = () => on.point(-1);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    on.point(-1);
    camera.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), ...placeOf(event));
  }, { passive: false });
}

const pixelsApart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function gripOf(fingers) {
  const [a, b = a] = fingers.values();
  return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], spread: pixelsApart(a, b) };
}

/** What lay between the fingers stays there. */
function followGrip(camera, before, after) {
  const held = camera.toGrid(...before.middle);
  if (before.spread && after.spread) camera.zoomBy(after.spread / before.spread, ...held);
  const [x, y] = camera.toGrid(...after.middle);
  camera.look(camera.x + held[0] - x, camera.y + held[1] - y);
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
