// The edits that can be undone and redone. The present ones are kept in the browser's storage.

import { Edits } from "./edits.js";

/** FNV-1a. Browsers give all files one storage, so each map needs a key of its own. */
function storageKey(tree, givenEdits) {
  const topics = tree.flat().map(({ label, size }) => [label, size]);
  let hash = 0x811c9dc5;
  for (const letter of JSON.stringify([topics, givenEdits])) {
    hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
  }
  return `lexatlas ${hash >>> 0}`;
}

export class EditHistory {
  constructor({ tree, givenEdits }) {
    Object.assign(this, { key: storageKey(tree, givenEdits), edits: givenEdits, past: [], future: [] });
    this.withStorage((storage) => {
      const stored = storage.getItem(this.key);
      if (stored) this.edits = Edits.fromJSON(JSON.parse(stored), tree);
    });
  }

  /** Browsers may refuse storage to a file, or run out of it. Edits then last as long as the page is open. */
  withStorage(use) {
    try {
      use(localStorage);
      this.forgetful = false;
    } catch {
      this.forgetful = true;
    }
  }

  /** `deed` says what was done, in a few words. */
  record(deed, edits) {
    this.future = [];
    this.adopt({ deed, edits }, this.past);
  }

  undo() {
    this.adopt(this.past.pop(), this.future);
  }

  redo() {
    this.adopt(this.future.pop(), this.past);
  }

  adopt({ deed, edits }, wayBack) {
    wayBack.push({ deed, edits: this.edits });
    this.edits = edits;
    this.withStorage((storage) => storage.setItem(this.key, JSON.stringify(edits)));
  }
}
