// Which part of the map is in view.

export class Camera {
  constructor(canvas, grid) {
    Object.assign(this, { canvas, grid, moved: () => {} });
    this.fit();
  }

  /** Pixels to a step of the grid. */
  get scale() {
    const { canvas, grid } = this;
    return this.zoom * Math.max(0.95 * Math.min(canvas.clientWidth / grid.width, canvas.clientHeight / grid.height), 0.1);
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
