const { builtinRules } = require("eslint/use-at-your-own-risk");

// conda-forge's ESLint lacks the packages that list its recommended rules and the browser's names.
const recommended = [...builtinRules].filter(([, rule]) => rule.meta.docs.recommended);
const browser = `Blob Path2D ResizeObserver TextDecoder URL clearTimeout devicePixelRatio document fetch
  getComputedStyle localStorage matchMedia requestAnimationFrame setTimeout window`.split(/\s+/);

module.exports = [
  {
    rules: Object.fromEntries(recommended.map(([name]) => [name, "error"])),
    languageOptions: { globals: Object.fromEntries(browser.map((name) => [name, "readonly"])) },
  },
];
