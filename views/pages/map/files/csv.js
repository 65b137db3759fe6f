// CSV files, written as the program writes them and read as spreadsheets save them.

import { element } from "../../common/dom.js";

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value) {
  const text = String(value);
  const guarded = /^\s*[=+\-@]/.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text;
  return /[,;\t"\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

export function downloadCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("")}`], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function decoded(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** Rows of cells, without their guards. The header's first comma, semicolon or tab is the separator. */
export function parseCsv(bytes) {
  const text = decoded(bytes);
  const separator = /[,;\t]/.exec(text)?.[0] ?? ",";
  const cells = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${separator}\r\n]*))(${separator}|\r\n?|\n|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(cells)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).replace(/^'(?=\s*[=+\-@])/, ""));
    if (end !== separator) rows.push([]);
  }
  return rows;
}
