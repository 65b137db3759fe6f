// The topics as the program found them, on levels from broad to fine. No edit changes these.

/** Per level: its topics, each with its `parent`, its `children` and the numbers of its `leaves`, in order. */
export function growTree(levels) {
  const tree = levels.map((topics, level) => topics.map((topic, id) => ({ ...topic, level, id, children: [] })));
  for (const topic of tree.flat()) {
    topic.parent = tree[topic.level - 1]?.[topic.parent];
    topic.drawn ??= topic.size > 0;
    if (topic.drawn) topic.parent?.children.push(topic);
  }
  for (const topic of tree.flat().reverse()) {
    topic.leaves = topic.level === tree.length - 1 ? [topic.id] : topic.children.flatMap((child) => child.leaves);
  }
  return tree;
}

export const isDivisible = (topic) => topic.leaves.length > 1;

export const ancestorOn = (level, topic) => (topic.level > level ? ancestorOn(level, topic.parent) : topic);
