// One level as the edits leave it: split topics give way to their parts, and topics with one name form a group.

import { sum } from "../../common/numbers.js";
import { colourGroups } from "./regions.js";

/** Each topic's best term, then each one's second best, and so on. */
function pooledTerms(topics) {
  const ranked = topics.flatMap(({ terms }) => terms.map((term, rank) => ({ term, rank })));
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ term }) => term))].slice(0, 10);
}

export class Level {
  constructor(atlas, number) {
    Object.assign(this, { atlas, number, noun: number === atlas.clusterLevel ? "cluster" : "topic" });
    const { edits } = atlas;
    const topics = atlas.tree[number].filter(({ drawn }) => drawn).flatMap((topic) => edits.partsOf(topic));
    const named = new Map(topics.map((topic) => [edits.nameOf(topic), []]));
    for (const topic of topics.sort((a, b) => b.size - a.size)) named.get(edits.nameOf(topic)).push(topic);
    this.groups = [...named].map(([name, members]) => this.makeGroup(name, members)).sort((a, b) => b.size - a.size);

    this.byLeaf = [];
    for (const group of this.groups) group.leaves.forEach((leaf) => (this.byLeaf[leaf] = group));
    this.owners = atlas.units.map((unit) => this.groupOf(unit));
    this.owners.forEach((group, unit) => group.units.push(unit));
    colourGroups(atlas, this.owners, this.groups);
  }

  /** `members` come largest first. `leaf` is the one that stands for the group on other levels. */
  makeGroup(name, members) {
    const leaves = members.flatMap((topic) => topic.leaves);
    const terms = pooledTerms(members);
    const inName = new Set(name.toLowerCase().split(/[\s,]+/));
    return {
      level: this, name, members, leaves, terms,
      leaf: leaves[0],
      size: sum(leaves.map((leaf) => this.atlas.leafSizes[leaf])),
      otherTerms: terms.filter((term) => !term.toLowerCase().split(" ").every((word) => inName.has(word))),
      mixed: members.some((topic) => topic.mixed),
      isNew: members.every((topic) => topic.isNew),
      units: [],
    };
  }

  /** Of a document, a unit or another level's group. None for a document that is not placed. */
  groupOf({ leaf }) {
    return this.byLeaf[leaf];
  }

  get broader() {
    return this.atlas.levels[this.number - 1];
  }

  get finer() {
    return this.atlas.levels[this.number + 1];
  }

  /** A group's parts on the next level. */
  childrenOf(group) {
    return this.finer?.groups.filter((child) => this.groupOf(child) === group) ?? [];
  }

  /** A group's parts on the first level that divides it. */
  divisionOf(group) {
    const children = this.childrenOf(group);
    return children.length === 1 ? this.finer.divisionOf(children[0]) : children;
  }
}
