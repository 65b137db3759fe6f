// The labels of one frame. None covers another: whatever comes first has the first claim to room.

import { anchorOf } from "../data/regions.js";

const fontFamily = 'system-ui, "Segoe UI", Roboto, "Noto Sans", sans-serif';
const leading = 1.12;
const smallestType = 11;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** At most three short lines. */
function wrapped(name) {
  const lines = [];
  for (const word of name.split(/\s+/)) {
    if (lines.length && (lines.length === 3 || lines.at(-1).length + word.length < 14)) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines.map((line) => ([...line].length > 24 ? `${[...line].slice(0, 22).join("")}…` : line));
}

export class Lettering {
  /** `halo` is the opacity of the paper-coloured edge of each letter. */
  constructor(context, camera, { ink, paper, halo }) {
    Object.assign(this, { context, camera, halo, taken: [] });
    Object.assign(context, { textAlign: "center", fillStyle: ink, strokeStyle: paper, lineWidth: 3 });
  }

  nameUnits(atlas, units) {
    const size = Math.min(this.camera.scale / 7, 17);
    for (const unit of units.filter((u) => atlas.units[u].count)) {
      this.write(atlas.units[unit].terms.slice(0, 3), this.camera.toScreen(...atlas.grid.centre(unit)), size, 500);
    }
  }

  /** The groups' names, and in the room that is left their terms, or with `finer` their parts' names. */
  nameGroups(level, finer) {
    const named = level.groups.map((group) => ({ group, box: this.name(group, 24, 700) })).filter(({ box }) => box);
    const parts = new Set(finer ? level.finer?.groups.filter((part) => part.size < level.groupOf(part).size) : []);
    const divided = new Set([...parts].map((part) => level.groupOf(part)));
    for (const { group, box } of named) {
      if (group.mixed || !divided.has(group)) this.caption(group, box);
    }
    for (const part of parts) {
      if (this.roomOf(part) > 40) this.name(part, 14, 400);
    }
  }

  /** About the width of its region, in pixels. */
  roomOf(group) {
    return this.camera.scale * Math.sqrt(group.units.length);
  }

  /** A name that would cover another is nudged within its region, then shrunk, and then cut at its first comma. */
  name(group, largest, weight) {
    if (!group.units.length) return null;
    const [lines, room] = [wrapped(group.name), this.roomOf(group)];
    const [x, y] = this.camera.toScreen(...(group.anchor ??= anchorOf(this.camera.grid, group.units)));
    const fitting = clamp(room / Math.max(...lines.map((line) => line.length * 0.7), 10), smallestType, largest);
    for (const [text, size] of [[lines, fitting], [lines, smallestType], [wrapped(group.name.split(", ")[0]), smallestType]]) {
      for (const nudge of [0, 0.7, -0.7, 1.4, -1.4].filter((steps) => 2 * Math.abs(steps) * size < room)) {
        const box = this.write(text, [x, y + nudge * size], size, weight);
        if (box) return box;
      }
    }
    return null;
  }

  /** Under a name: that the group is a mixture, or as many terms as its region is wide. One term alone says too little. */
  caption(group, box) {
    const size = Math.max(0.68 * box.size, 10.5);
    const lines = group.mixed ? ["(mixed)"] : [3, 2].map((count) => group.otherTerms.slice(0, count).join(", "));
    const line = lines.find((text) => group.mixed || 0.6 * size * text.length < this.roomOf(group));
    if (line) this.write([line], [box.x, box.y + (box.height + leading * size) / 2 + 0.5], size, 400);
  }

  /** Around a point, moved into view if the point is. Returns their box, or null if there is no room. */
  write(lines, [pointX, pointY], size, weight) {
    const { context } = this;
    const { clientWidth, clientHeight } = context.canvas;
    if (!lines.length || pointX < 0 || pointY < 0 || pointX > clientWidth || pointY > clientHeight) return null;
    context.font = `${weight} ${size}px ${fontFamily}`;
    const [width, height] = [Math.max(...lines.map((line) => context.measureText(line).width)) + 6, leading * size * lines.length];
    const [x, y] = [clamp(pointX, width / 2, clientWidth - width / 2), clamp(pointY, height / 2, clientHeight - height / 2)];
    const overlaps = (box) => 2 * Math.abs(box.x - x) < box.width + width && 2 * Math.abs(box.y - y) < box.height + height;
    if (this.taken.some(overlaps)) return null;
    lines.forEach((line, k) => {
      const baseline = y - height / 2 + size * (0.87 + leading * k);
      context.globalAlpha = this.halo;
      context.strokeText(line, x, baseline);
      context.globalAlpha = 1;
      context.fillText(line, x, baseline);
    });
    this.taken.push({ x, y, width, height, size });
    return this.taken.at(-1);
  }
}
