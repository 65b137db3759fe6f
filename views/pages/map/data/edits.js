// What a reader has changed. A value: each change gives a new one, and so any can be undone.

import { isDivisible } from "./tree.js";

export class Edits {
  /** `names` go from a topic to its new name, and `moves` from a document's id to a topic. `splits` are topics. */
  constructor({ names = new Map(), splits = new Set(), moves = new Map() } = {}) {
    Object.assign(this, { names, splits, moves });
  }

  /** From the rows of a names file, each {topic, name, split, document}. */
  static fromRows(rows) {
    const edits = new Edits();
    for (const { topic, name, split, document } of rows) {
      if (document) edits.moves.set(document, topic);
      if (!document && name && name !== topic.label) edits.names.set(topic, name);
      if (!document && split) edits.splits.add(topic);
    }
    return edits;
  }

  nameOf(topic) {
    return this.names.get(topic) ?? topic.label;
  }

  /** The topics that stand for this one: itself, or its children if it is split. */
  partsOf(topic) {
    const split = this.splits.has(topic) && topic.children.length > 0;
    return split ? topic.children.flatMap((child) => this.partsOf(child)) : [topic];
  }

  /** Topics with one name are merged. An empty name gives each its own label back. */
  renamed(topics, name) {
    const names = new Map(this.names);
    for (const topic of topics) {
      if (["", topic.label].includes(name.trim())) names.delete(topic);
      else names.set(topic, name.trim());
    }
    return new Edits({ ...this, names });
  }

  /** An only child would change nothing, so it is split in turn. */
  split(topics) {
    const chain = (topic) => [topic, ...(topic.children.length === 1 ? chain(topic.children[0]) : [])];
    return new Edits({ ...this, splits: new Set([...this.splits, ...topics.filter(isDivisible).flatMap(chain)]) });
  }

  /** Takes back the split that brought a topic to a broader level. */
  rejoined(part, level) {
    const splits = new Set(this.splits);
    let topic = part;
    do splits.delete((topic = topic.parent));
    while (topic.level > level && topic.parent.children.length === 1);
    return new Edits({ ...this, splits });
  }

  /** To the first of a group's topics. A document that began in any of them goes home instead, if that is known. */
  moved(documents, group) {
    const moves = new Map(this.moves);
    const leaves = new Set(group.leaves);
    for (const { id, home, cameMoved } of documents) {
      if (leaves.has(home) && !cameMoved) moves.delete(id);
      else moves.set(id, group.members[0]);
    }
    return new Edits({ ...this, moves });
  }

  toJSON() {
    const place = ({ level, id }) => [level, id];
    return {
      names: [...this.names].map(([topic, name]) => [place(topic), name]),
      splits: [...this.splits].map(place),
      moves: [...this.moves].map(([id, topic]) => [id, place(topic)]),
    };
  }

  static fromJSON({ names, splits, moves }, tree) {
    const topicAt = ([level, id]) => tree[level][id];
    return new Edits({
      names: new Map(names.map(([place, name]) => [topicAt(place), name])),
      splits: new Set(splits.map(topicAt)),
      moves: new Map(moves.map(([id, place]) => [id, topicAt(place)])),
    });
  }
}
