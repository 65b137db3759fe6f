// The panel beside the map: all topics, or whatever is selected.

import { counted, element } from "../../common/dom.js";
import { tally } from "../../common/numbers.js";
import { selectedDocuments } from "../data/selection.js";
import { documentCard, documentList } from "./documents.js";
import { overview } from "./overview.js";
import { topicDetails } from "./topic.js";
import { button, groupRow, heading, soft, termButtons } from "./widgets.js";

const panelTitle = (text) => element("h2", { dir: "auto" }, text);

export class Panel {
  constructor(root, session) {
    Object.assign(this, { root, session, resting: false, subject: {} });
    /** The tree is found again as it was left: its toggled branches, and how far each level's was scrolled. */
    Object.assign(this, { toggled: new Map(), treeScrolls: [] });
  }

  /** While the subject stays the same, as after an edit, so does the reader's place in it. */
  show() {
    if (this.resting) return;
    const { root, session } = this;
    const hadFocus = root.contains(document.activeElement);
    // This commits a name that is being typed, before its field goes.
    if (hadFocus) document.activeElement.blur();
    const { selection, level, matches } = session;
    const subject = { selection, matches, level: level.number };
    const stays = Object.keys(subject).every((key) => subject[key] === this.subject[key]);
    if (root.querySelector("#tree")) this.treeScrolls[this.subject.level] = root.scrollTop;
    const scrollTop = !selection && !matches ? this.treeScrolls[level.number] : stays && root.scrollTop;
    Object.assign(this, { subject, listed: stays ? root.querySelectorAll("#documents .card").length : 0 });
    const back = selection && button(`← All ${level.noun}s`, () => session.select(null), { className: "back link" });
    root.replaceChildren(element("div", {}, back, this.content()));
    root.scrollTop = scrollTop || 0;
    if (hadFocus) root.querySelector("button:enabled")?.focus({ preventScroll: true });
  }

  /** Makes a change that the panel need not follow. */
  quietly(change) {
    this.resting = true;
    change();
    this.resting = false;
  }

  content() {
    const { session } = this;
    const { atlas, level, selection, matches } = session;
    if (!selection && !matches) return overview(session, this.toggled);
    const documents = selectedDocuments(level, selection, matches ?? atlas.documents);
    const byFit = [...documents].sort((a, b) => b.fit - a.fit);
    if (!selection) return [panelTitle(counted(documents.length, "matching document")), this.mixture(byFit)];
    if (selection.similar) return this.similar(selection);
    if (selection.region) return [panelTitle(`A region of ${counted(selection.region.size, "unit")}`), this.mixture(byFit)];
    if (selection.unit !== undefined) return [this.unit(selection.unit), this.mixture(byFit)];
    if (selection.outliers) {
      return [panelTitle("Documents that fit badly"), soft("Worst first. They may be noise, or topics too small for a cluster."),
        this.list(byFit.reverse())];
    }
    const group = level.groupOf(selection);
    return selection.cell ? [panelTitle(selection.cell.title), groupRow(session, group), this.list(byFit)] : this.topic(group, byFit);
  }

  topic(group, documents) {
    const typical = new Set(group.members.flatMap(({ examples }) => examples.map((d) => this.session.atlas.documents[d])));
    return [topicDetails(this.session, group, (edit) => this.quietly(edit)),
      this.list(documents.sort((a, b) => typical.has(b) - typical.has(a)), { notesOf: (item) => [typical.has(item) && "typical"] })];
  }

  unit(number) {
    const { terms, count } = this.session.atlas.units[number];
    return [panelTitle(terms.slice(0, 3).join(", ") || `Unit ${number}`), soft(`Unit ${number} · ${counted(count, "document")}`),
      termButtons(this.session, terms)];
  }

  similar({ original, similar }) {
    const { atlas, level } = this.session;
    const notesOf = (item) => [level.groupOf(item) && `in “${level.groupOf(item).name}”`];
    const order = `${atlas.hasText ? "Most similar" : "Nearest on the map"}${atlas.sampled ? ", in the sample" : ""}`;
    return [panelTitle("Documents like this one"), documentCard(this.session, original, { notes: notesOf(original) }),
      this.list(similar, { notesOf, title: similar.length ? order : "None shares a word with it" })];
  }

  /** Documents of any topics, after the topics that have most of them. */
  mixture(documents) {
    const { session } = this;
    const { level } = session;
    const largest = [...tally(documents, (item) => level.groupOf(item))].filter(([group]) => group).sort((a, b) => b[1] - a[1]);
    return [largest.length > 0 && heading(`${level.noun}s`),
      largest.slice(0, 6).map(([group, count]) => groupRow(session, group, { count })), this.list(documents)];
  }

  list(documents, options) {
    return documentList(this.session, documents, { atLeast: this.listed, ...options });
  }
}
