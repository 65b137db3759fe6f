// Small helpers for any page. Strings always become text nodes, and never markup.

export const byId = (id) => document.getElementById(id);

/** An element. Properties named "aria-…" or "data-…" become attributes, and empty children are left out. */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const grouped = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

/** Follows the system's theme, until the button is pressed. */
export function offerThemes(button, changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  const use = (dark) => {
    root.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light" : "Dark";
    changed();
  };
  system.onchange = () => use(system.matches);
  button.onclick = () => use(root.theme !== "dark");
  use(system.matches);
}
