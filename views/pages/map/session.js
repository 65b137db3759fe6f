// What the reader is looking at, and all that they can do about it. The page is drawn from this alone.

import { counted } from "../common/dom.js";
import { EditHistory } from "./data/history.js";
import { Query } from "./data/search.js";
import { Similarity } from "./data/similar.js";
import { parseNames } from "./files/names.js";

export class Session {
  /** `on.change()` follows every change, and `on.news(text)` those that need a word. */
  constructor(atlas, view, on) {
    Object.assign(this, { atlas, view, on, history: new EditHistory(atlas), similarity: new Similarity(atlas) });
    this.levelNumber = atlas.clusterLevel;
    this.selection = null;
    /** The field whose table stands in place of the map. */
    this.tabulated = null;
    /** `matches` are the documents that pass the search, the filter {field, rank} and the period (-1 for any), or null for all. */
    Object.assign(this, { typed: "", query: new Query(""), filter: null, period: -1, matches: null });
    atlas.apply(this.history.edits);
  }

  get level() {
    return this.atlas.levels[this.levelNumber];
  }

  set(changes) {
    Object.assign(this, changes);
    this.on.change();
  }

  select(selection) {
    this.set({ selection });
  }

  /** Goes to the group's level. */
  open(group) {
    this.set({ levelNumber: group.level.number, selection: { leaf: group.leaf } });
  }

  showLevel(levelNumber) {
    if (this.atlas.levels[levelNumber]) this.set({ levelNumber });
  }

  showSimilar(original) {
    this.select({ original, similar: this.similarity.mostSimilar(original) });
  }

  showPeriod(period) {
    this.narrow({ period });
  }

  narrow({ typed = this.typed, filter = this.filter, period = this.period, selection = this.selection?.similar ? null : this.selection }) {
    const query = new Query(typed);
    const found = query.search(this.atlas);
    const passes = (item) => (period < 0 || item.period === period) && (!filter || filter.field.valueOf(item) === filter.field.values[filter.rank]);
    const matches = filter || period >= 0 ? (found ?? this.atlas.documents).filter(passes) : found;
    this.set({ typed, query, filter, period, selection, matches });
  }

  rename(group, name) {
    const deed = name.trim() ? `Renamed “${group.name}” to “${name.trim()}”` : `Reset “${group.name}”`;
    this.edit(deed, this.history.edits.renamed(group.members, name));
  }

  merge(group, target) {
    this.edit(`Merged “${group.name}” into “${target.name}”`, this.history.edits.renamed(group.members, target.name));
  }

  split(group) {
    this.edit(`Split “${group.name}”`, this.history.edits.split(group.members));
  }

  rejoin(part) {
    const { edits } = this.history;
    this.edit(`Rejoined “${edits.nameOf(part.parent)}”`, edits.rejoined(part, this.levelNumber));
  }

  move(documents, target) {
    const moving = documents.filter((item) => this.level.groupOf(item) !== target);
    const ambiguous = moving.find((item) => !this.atlas.hasOwnId(item));
    if (ambiguous) this.on.news(`Nothing was moved: the id “${ambiguous.id}” does not tell one document from the others`);
    else if (!moving.length) this.on.news(`Already in “${target.name}”`);
    else this.edit(`Moved ${counted(moving.length, "document")} to “${target.name}”`, this.history.edits.moved(moving, target));
  }

  /** The file's edits replace the present ones. */
  async load(file) {
    try {
      this.edit(`Loaded ${file.name}`, parseNames(this.atlas, new Uint8Array(await file.arrayBuffer())));
    } catch (error) {
      this.on.news(`${file.name} was not loaded: ${error.message}`);
    }
  }

  edit(deed, edits) {
    this.history.record(deed, edits);
    this.follow(deed);
  }

  undo() {
    if (!this.history.past.length) return;
    this.history.undo();
    this.follow(`Undone: ${this.history.future.at(-1).deed}`);
  }

  redo() {
    if (!this.history.future.length) return;
    this.history.redo();
    this.follow(this.history.past.at(-1).deed);
  }

  follow(news) {
    this.atlas.apply(this.history.edits);
    this.on.change();
    this.on.news(this.history.forgetful ? `${news}. This browser cannot keep it: export the names.` : news);
  }
}
