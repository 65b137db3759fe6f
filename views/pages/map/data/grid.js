// The units' places and shapes, in steps of the grid.

export class Grid {
  constructor({ columns, rows, shape }) {
    this.columns = columns;
    this.rows = rows;
    this.size = columns * rows;
    this.hexagonal = shape === "hex";
    this.rowStep = this.hexagonal ? Math.sqrt(3) / 2 : 1;
    this.width = columns + (this.hexagonal && rows > 1 ? 0.5 : 0);
    this.height = (rows - 1) * this.rowStep + 1;
    // Side k lies between corners k and k + 1, and side 0 faces right.
    const sides = this.hexagonal ? 6 : 4;
    const around = (count, turn, radius) =>
      Array.from({ length: count }, (_, k) => {
        const angle = ((k + turn) * 2 * Math.PI) / sides;
        return [radius * Math.cos(angle), radius * Math.sin(angle)];
      });
    this.corners = around(sides + 1, -0.5, 0.5 / Math.cos(Math.PI / sides));
    this.normals = around(sides, 0, 1);
    this.touching = new Array(this.size);
  }

  centre(unit) {
    const row = Math.floor(unit / this.columns);
    return [(unit % this.columns) + (this.hexagonal ? (row % 2) / 2 : 0), row * this.rowStep];
  }

  /** -1 outside the map. */
  unit(column, row) {
    const inside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    return inside ? row * this.columns + column : -1;
  }

  unitAt(x, y) {
    const above = Math.floor(y / this.rowStep);
    const [first, second] = [above, above + 1].map((row) => {
      const shift = this.hexagonal ? (row & 1) / 2 : 0;
      const column = Math.round(x - shift);
      return { column, row, distance: Math.hypot(x - shift - column, y - row * this.rowStep) };
    });
    const { column, row } = first.distance <= second.distance ? first : second;
    return this.unit(column, row);
  }

  distance(a, b) {
    const [[ax, ay], [bx, by]] = [this.centre(a), this.centre(b)];
    return Math.hypot(ax - bx, ay - by);
  }

  /** The units that touch this one: six, or eight with the diagonals of a rectangular grid. */
  neighbours(unit) {
    const [x, y] = this.centre(unit);
    return (this.touching[unit] ??= this.unitsWithin(x - 1, y - 0.8, x + 1, y + 0.8)
      .filter((other) => other !== unit && this.distance(unit, other) < 1.5));
  }

  /** The units that a rectangle touches, and a few more. */
  unitsWithin(left, top, right, bottom) {
    const units = [];
    const lastRow = Math.min(Math.ceil(bottom / this.rowStep), this.rows - 1);
    const lastColumn = Math.min(Math.ceil(right), this.columns - 1);
    for (let row = Math.max(Math.floor(top / this.rowStep), 0); row <= lastRow; row++) {
      for (let column = Math.max(Math.floor(left) - 1, 0); column <= lastColumn; column++) {
        units.push(row * this.columns + column);
      }
    }
    return units;
  }

  addCell(path, unit) {
    const [x, y] = this.centre(unit);
    this.corners.forEach(([dx, dy], k) => path[k ? "lineTo" : "moveTo"](x + dx, y + dy));
  }

  /** The sides of these units across which `parts(unit, other)` holds. Beyond the edge, other is -1. */
  borders(units, parts) {
    const path = new Path2D();
    for (const unit of units) {
      const [x, y] = this.centre(unit);
      this.normals.forEach(([dx, dy], k) => {
        if (!parts(unit, this.unitAt(x + dx, y + dy))) return;
        path.moveTo(x + this.corners[k][0], y + this.corners[k][1]);
        path.lineTo(x + this.corners[k + 1][0], y + this.corners[k + 1][1]);
      });
    }
    return path;
  }
}
