// Each group's colour and the place for its label. `owners` has each unit's group.

import { sum, tally } from "../../common/numbers.js";

function neighbourGroups(grid, owners, group) {
  const around = new Set();
  for (const unit of group.units) grid.neighbours(unit).forEach((other) => around.add(owners[other]));
  around.delete(group);
  return [...around];
}

/**
 * Groups that touch never share a colour. The program has seen to that for each level as it found
 * it, so a group keeps its largest topic's colour unless an edit has brought a clash.
 */
export function colourGroups({ grid, palette }, owners, groups) {
  const takenAround = (group) => new Set(neighbourGroups(grid, owners, group).map(({ colour }) => colour));
  // The parts of a split topic are the newcomers, and give way.
  for (const group of [...groups].sort((a, b) => a.members[0].level - b.members[0].level)) {
    if (!takenAround(group).has(group.members[0].colour)) group.colour = group.members[0].colour;
  }
  for (const group of groups.filter(({ colour }) => !colour)) {
    const [taken, uses] = [takenAround(group), tally(groups, ({ colour }) => colour)];
    const spares = Array.from({ length: taken.size + 1 }, (_, k) => `hsl(${(k * 137.508) % 360} 35% 50%)`);
    const rarestFirst = [...palette].sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));
    group.colour = [...rarestFirst, ...spares].find((colour) => !taken.has(colour));
  }
}

/** Peels the units from the outside in, and takes the best surrounded of the last layer. */
function innermost(grid, units) {
  for (let core = units; ;) {
    const inside = new Set(core);
    const surrounded = (unit) => grid.neighbours(unit).filter((other) => inside.has(other)).length;
    const inner = core.filter((unit) => surrounded(unit) === (grid.hexagonal ? 6 : 8));
    if (!inner.length) return core.reduce((best, unit) => (surrounded(unit) > surrounded(best) ? unit : best));
    core = inner;
  }
}

/** Starts deep inside the units, and moves to the middle of the patch around that place. */
export function anchorOf(grid, units) {
  const centres = units.map((unit) => grid.centre(unit));
  let anchor = grid.centre(innermost(grid, units));
  for (let round = 0; round < 3; round++) {
    const weights = centres.map(([x, y]) => Math.exp((-5 * ((x - anchor[0]) ** 2 + (y - anchor[1]) ** 2)) / units.length));
    anchor = [0, 1].map((axis) => sum(centres.map((centre, k) => weights[k] * centre[axis])) / sum(weights));
  }
  return anchor;
}
