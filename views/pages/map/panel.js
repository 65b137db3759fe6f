// The panel beside the map: all clusters, or whatever is selected.
//
// A selection is null, or one of {cluster, part?}, {unit}, {region} and {outliers}.

import { counted, element, grouped, percent } from "../common/dom.js";
import { exportDocuments, exportNames } from "./exports.js";

const soft = (text) => element("p", { className: "soft" }, text);
const heading = (text) => element("h3", {}, text);
const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, text);

export function listRow(colour, text, figure, onclick, middle) {
  const swatch = element("span", { className: "swatch", style: `background: ${colour}` });
  return button([swatch, element("span", { className: "text", dir: "auto" }, text), middle,
    element("span", { className: "soft" }, figure)], onclick, { className: "row" });
}

/** Whether a document, or a unit with its number, belongs to a selection. */
export function selects(atlas, selection, item, unit = item.unit) {
  if (!selection) return true;
  if (selection.outliers) return Boolean(item.outlier);
  if (selection.region) return selection.region.has(unit);
  if (!selection.cluster) return unit === selection.unit;
  if (selection.part === undefined) return atlas.groupOf(item) === selection.cluster.group;
  return item.cluster === selection.cluster.id && item.part === selection.part;
}

export class Panel {
  /** `on` has select(selection), search(text) and renamed(). */
  constructor(root, atlas, on) {
    Object.assign(this, { root, atlas, on });
  }

  /** `matches` are the documents that pass the search and filter, or null for all. */
  show(selection, matches, words) {
    const { atlas } = this;
    const escaped = words.map((word) => word.replace(/[^\p{L}\p{N}\p{M}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`));
    this.pattern = words.length ? new RegExp(`(${escaped.join("|")})`, "iu") : null;
    this.narrowed = Boolean(matches);
    const documents = (matches ?? atlas.documents).filter((item) => selects(atlas, selection, item));
    const back = selection && button("← All clusters", () => this.on.select(null), { className: "back" });
    const hadFocus = this.root.contains(document.activeElement);
    this.root.replaceChildren(element("div", {}, back, this.content(selection, documents)));
    this.root.scrollTop = 0;
    if (hadFocus) this.root.querySelector("button").focus();
  }

  content(selection, documents) {
    const { atlas } = this;
    if (!selection && !this.narrowed) return this.overview();
    if (selection?.cluster) return this.clusterDetails(selection.cluster, selection.part, documents);
    const title = (text) => element("h2", {}, text);
    if (selection?.outliers) {
      return [title("Documents that fit badly"), soft("Worst first. They may be noise, or topics too small for a cluster."),
        this.documentList(documents, [], -1)];
    }
    const unit = atlas.units[selection?.unit];
    const top = unit
      ? [title(unit.terms.slice(0, 3).join(", ") || `Unit ${selection.unit}`),
        soft(`Unit ${selection.unit} · ${counted(unit.count, "document")}`), this.terms(unit.terms)]
      : title(selection ? `A region of ${counted(selection.region.size, "unit")}` : counted(documents.length, "matching document"));
    return [top, this.breakdown(documents), this.documentList(documents)];
  }

  overview() {
    const { atlas } = this;
    const outliers = atlas.documents.filter((item) => item.outlier).length;
    const keeping = atlas.forgetful ? "Names are lost when this page closes." : "Names stay in this browser.";
    return [
      element("h2", {}, counted(atlas.groups.length, "cluster")),
      soft("Open one to read, rename or merge it. Scroll on the map for finer topics."),
      heading("By size"),
      atlas.groups.map((group) => this.groupRow(group, grouped(group.size), this.timeBars(group))),
      outliers > 0 && listRow("var(--line)", "Documents that fit badly", percent(outliers, atlas.documents.length),
        () => this.on.select({ outliers: true })),
      heading("Use your names"),
      soft([`${keeping} Export them to place new documents, or to train a classifier:`,
        element("code", {}, "lexatlas place MAP NEW --names names.csv"),
        element("code", {}, "lexatlas train INPUT --labels-from MAP --names names.csv -o MODEL")]),
      element("div", { className: "actions" }, button("Export names", () => exportNames(atlas), { id: "export-names" }),
        button("Export documents", () => exportDocuments(atlas, atlas.documents), { id: "export" })),
    ];
  }

  groupRow(group, figure, middle) {
    return listRow(group.colour, group.name, figure, () => this.on.select({ cluster: group.members[0] }), middle);
  }

  breakdown(documents) {
    const counts = new Map();
    for (const group of documents.map((item) => this.atlas.groupOf(item))) {
      if (group) counts.set(group, (counts.get(group) ?? 0) + 1);
    }
    const largest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 6);
    return counts.size > 0 && [heading("Clusters"), largest.map(([group, count]) => this.groupRow(group, grouped(count)))];
  }

  clusterDetails(cluster, partNumber, documents) {
    const { atlas } = this;
    const { group } = cluster;
    const part = cluster.parts[partNumber];
    const examples = (part ? [part] : group.members).flatMap((each) => each.examples.map((d) => atlas.documents[d]));
    const { size, terms } = part ?? group;
    const facts = [soft(`${counted(size, "document")} · ${percent(size, atlas.total)}`), this.terms(terms)];
    if (part) {
      return [element("h2", {}, part.label), facts, heading("Part of"), this.groupRow(group, grouped(group.size)),
        this.documentList(documents, examples)];
    }
    const parts = group.members.flatMap((member) => member.parts.map(({ label, size: count }, k) =>
      listRow(group.colour, label, grouped(count), () => this.on.select({ cluster: member, part: k }))));
    const periods = atlas.timeline?.periods;
    return [
      this.nameEditor(group), facts,
      periods && [heading(`By ${atlas.timeline.step}`), this.timeBars(group),
        element("div", { className: "ends soft" }, [periods[0], periods.at(-1)].map((text) => element("span", {}, text)))],
      parts.length > 1 && [heading("Sub-clusters"), parts],
      this.documentList(documents, examples),
    ];
  }

  nameEditor(group) {
    const rename = (name) => {
      this.atlas.rename(group.members, name);
      this.on.renamed();
    };
    const others = this.atlas.groups.filter((other) => other !== group);
    const input = element("input", { id: "name", value: group.name, dir: "auto", "aria-label": "The cluster's name" });
    // Later, so that the click which ended the typing still finds its button.
    input.onchange = () => {
      this.atlas.rename(group.members, input.value);
      setTimeout(() => this.on.renamed(), 200);
    };
    const target = element("select", { id: "merge-target", "aria-label": "The cluster to merge with" },
      others.map((other) => element("option", {}, other.name)));
    const edited = group.members.some(({ name, label }) => name !== label);
    return [input, element("div", { className: "actions" },
      others.length > 0 && [button("Merge into", () => rename(others[target.selectedIndex].name), { id: "merge" }), target],
      edited && button(group.members.length > 1 ? "Unmerge" : "Reset", () => rename(""), { id: "reset" }))];
  }

  terms(terms) {
    return element("div", { className: "terms" }, terms.map((term) => button(term, () => this.on.search(term))));
  }

  timeBars(group) {
    const { timeline } = this.atlas;
    if (!timeline) return null;
    const sizes = timeline.periods.map((_, p) => group.members.reduce((sum, { id }) => sum + timeline.sizes[id][p], 0));
    const most = Math.max(...sizes, 1);
    return element("span", { className: "bars" }, sizes.map((size, p) => element("span", {
      title: `${timeline.periods[p]}: ${grouped(size)}`,
      style: `height: ${(100 * size) / most}%; background: ${group.colour}`,
    })));
  }

  /** Examples first, then by fit, a page at a time. */
  documentList(documents, examples = [], order = 1) {
    const typical = new Set(examples);
    const sorted = [...documents].sort((a, b) => typical.has(b) - typical.has(a) || order * (b.fit - a.fit));
    const list = element("div", { id: "documents" });
    const more = button("Show more", () => {
      const shown = list.childElementCount;
      list.append(...sorted.slice(shown, shown + 30).map((item) => this.card(item, typical.has(item))));
      more.hidden = list.childElementCount === sorted.length;
    });
    more.onclick();
    const scope = `${this.narrowed ? " that match" : ""}${this.atlas.sampled ? ", in the sample" : ""}`;
    return [heading(counted(documents.length, "document") + scope),
      element("div", { className: "actions", style: "margin: 0 0 8px" },
        button("Export as CSV", () => exportDocuments(this.atlas, documents), { id: "export", disabled: !documents.length })),
      list, more];
  }

  card(item, typical) {
    const marked = (text) => (this.pattern ? text.split(this.pattern) : [text])
      .map((piece, k) => (k % 2 ? element("mark", {}, piece) : piece));
    // A mail's header says less than its subject and body.
    const mail = /^(?=[\w-]+: )(?:.+\n)*?Subject: (.*)\n(?:.+\n)*\n/.exec(item.text);
    const line = (mail ? `${mail[1]} — ${item.text.slice(mail[0].length)}` : item.text).replace(/\s+/g, " ");
    const start = Math.max((this.pattern ? line.search(this.pattern) : 0) - 60, 0);
    const snippet = `${start ? "…" : ""}${line.slice(start, start + 200)}${line.length > start + 200 ? "…" : ""}`;
    const facts = [item.id, ...item.values, typical && "typical", item.outlier && "fits badly"].filter(Boolean);
    return element("details", {},
      element("summary", {}, element("div", { className: "snippet", dir: "auto" }, marked(snippet)),
        element("div", { className: "soft" }, facts.join(" · "))),
      element("div", { className: "whole", dir: "auto" }, marked(item.text)),
      soft(item.unit < 0 ? "Not placed: it has no term" : `${this.atlas.groupOf(item).name} · fit ${item.fit}`));
  }
}
