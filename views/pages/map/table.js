// The table of topics against a field, which stands in place of the map.

import { counted, element, grouped, percent } from "../common/dom.js";
import { crossTabulate } from "./data/crosstab.js";
import { exportTable } from "./files/exports.js";
import { actions, button, mixedTag, optionsFor, soft, swatch } from "./panel/widgets.js";

const mostColumns = 24;

const valueName = (value) => value || "(none)";
const timesExpected = ({ count, expected }) => `×${(count / expected).toFixed(count < 10 * expected ? 1 : 0)}`;

export class TableView {
  constructor(root, session) {
    Object.assign(this, { root, session });
  }

  /** An edit makes new levels, so the same level and field mean the same table. */
  show() {
    const { level, tabulated: field } = this.session;
    this.root.hidden = !field;
    if (!field || (level === this.level && field === this.field)) return;
    Object.assign(this, { level, field, table: crossTabulate(level, field) });
    this.columns = this.table.values.slice(0, mostColumns);
    const [head, scroller] = this.root.children;
    const hadFocus = head.contains(document.activeElement);
    head.replaceChildren(...this.head());
    if (hadFocus) head.querySelector("select").focus();
    scroller.replaceChildren(element("table", {},
      element("thead", {}, this.header()), element("tbody", {}, this.table.rows.map((row) => this.row(row)))));
  }

  head() {
    const { session, level, field, table } = this;
    const { atlas } = session;
    const menu = element("select", { id: "table-field", onchange: () => session.set({ tabulated: atlas.fields[menu.value] }) },
      optionsFor(atlas.fields.map(({ name }) => name)));
    menu.value = atlas.fields.indexOf(field);
    const unshown = table.values.length - this.columns.length;
    return [
      actions(element("label", {}, `${counted(level.groups.length, level.noun)} by `, menu),
        button("Export", () => exportTable(level, field), { id: "export-table", title: "As CSV" })),
      soft(["A value stands out where it is clearly commoner than in the whole collection.",
        atlas.sampled && ` Counts are of a random sample of ${counted(atlas.documents.length, "document")}.`,
        unshown > 0 && ` The export has ${counted(unshown, "more value")}.`]),
    ];
  }

  header() {
    const { totals, total } = this.table;
    const column = (text, below, className = "") => element("th", { scope: "col", className }, text, element("div", { className: "soft" }, below));
    return element("tr", {}, column("Name", "", "words"), column("All", grouped(total)), column("Stands out", "count, and times the expected", "words"),
      this.columns.map((value) => column(valueName(value), percent(totals.get(value), total))));
  }

  row({ group, total, cells }) {
    const { session, field, table } = this;
    const open = (value) => session.select({
      leaf: group.leaf,
      cell: { title: `${field.name}: ${valueName(value)}`, holds: (item) => table.valueOf(item) === value },
    });
    const striking = [...cells].filter(([, cell]) => cell.standsOut).sort((a, b) => b[1].residual - a[1].residual);
    const count = (value, cell) => element("td", { className: cell?.standsOut ? "stands-out" : "" }, cell &&
      button(grouped(cell.count), () => open(value), { title: `${percent(cell.count, total)}; ${cell.expected.toFixed(1)} expected` }));
    return element("tr", {},
      element("th", { scope: "row", className: "words" }, button([swatch(group.colour), group.name, mixedTag(group)], () => session.open(group))),
      element("td", {}, grouped(total)),
      element("td", { className: "words striking" },
        striking.slice(0, 3).map(([value, cell]) => button(
          [`${valueName(value)} `, element("b", {}, grouped(cell.count)), ` ${timesExpected(cell)}`], () => open(value))),
        striking.length > 3 && element("span", { className: "soft" }, `and ${striking.length - 3} more`)),
      this.columns.map((value) => count(value, cells.get(value))));
  }
}
