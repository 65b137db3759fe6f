"""A page with a tree written by hand, so that tests of the page do not depend on the clustering."""

import json
import re

from browser import MARKUP, PageTest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

DATA = re.compile(r'(?<=type="application/json">).*?(?=</script>)', re.DOTALL)
PALETTE = ["#77aadd", "#ee8866", "#44bb99"]

# Per level: (label, parent). The clusters are the second level. "travel" and "cards" are undivided.
TREE = [
    [("money", -1), ("travel", -1)],
    [("cards", 0), ("trips", 1), ("loans", 0)],
    [("card care", 0), ("flights", 1), ("rates", 2), ("hotels", 1), (f"={MARKUP}", 2)],
    [("pins", 0), ("seats", 1), ("apr", 2), ("limits", 0), ("rooms", 3), ("odds", 4)],
]
# Per leaf: its size, its column of the map, and what its documents say.
LEAVES = [
    (40, 0, "forgot my pin"),
    (35, 4, "window seat please"),
    (25, 2, "interest rate on a loan"),
    (20, 1, "raise my shopping limit"),
    (10, 5, "book a quiet room"),
    (5, 3, "something else"),
]
ROWS = 4
LEFT_TO_RIGHT = sorted(range(len(LEAVES)), key=lambda leaf: LEAVES[leaf][1])


def topic_of(tree, leaf, level):
    for below in reversed(tree[level + 1 :]):
        leaf = below[leaf][1]
    return leaf


def sketch_documents():
    """Ids are LEAF-NUMBER. Most documents on pins, and a fifth of the rest, come by phone."""
    for leaf, (size, column, text) in enumerate(LEAVES):
        for number in range(size):
            by_phone = number % 5 != 0 if leaf == 0 else number % 5 == 0
            unit = number % ROWS * len(LEAVES) + column
            channel = "=phone" if by_phone else "mail"
            yield [f"{leaf}-{number}", unit, leaf, 0.5, 0, -1, channel, text]


def sketch_levels(tree):
    """The map's columns are stripes, so two colours in turn are enough for each level."""
    for level, topics in enumerate(tree):
        owners = [topic_of(tree, leaf, level) for leaf in range(len(LEAVES))]
        stripes = list(dict.fromkeys(owners[leaf] for leaf in LEFT_TO_RIGHT))
        yield [
            {
                "parent": parent,
                "label": label,
                "size": sum(
                    leaf[0] for leaf, owner in zip(LEAVES, owners, strict=True) if owner == topic
                ),
                "terms": [label, f"term{level}{topic}"],
                "mixed": label == "loans",
                "examples": [],
                "colour": PALETTE[stripes.index(topic) % 2],
            }
            for topic, (label, parent) in enumerate(topics)
        ]


class SketchTest(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write_records("in.jsonl", ({"text": f"aa{n % 3} bb{n % 5}"} for n in range(30)))
        cls.lexatlas("cluster in.jsonl -o map --clusters 2 --device cpu")
        cls.template = (cls.folder / "map/map.html").read_text()

    def setUp(self):
        self.open_sketch()

    def open_sketch(self, tree=TREE, texts=(), ids=(), **summary):
        """`texts` and `ids` take the place of the first documents' own."""
        documents = list(sketch_documents())
        for place, values in ((-1, texts), (0, ids)):
            for document, value in zip(documents, values, strict=False):
                document[place] = value
        summary = {
            "title": "sketch",
            "total": len(documents),
            "hasText": True,
            "grid": {"rows": ROWS, "columns": len(LEAVES), "shape": "rect"},
            "palette": PALETTE,
            "levels": list(sketch_levels(tree)),
            "clusterLevel": min(1, len(tree) - 1),
            "units": [[leaf, LEAVES[leaf][0] // ROWS, 0.1, []] for leaf in LEFT_TO_RIGHT] * ROWS,
            "fields": ["channel"],
            "timeline": None,
        } | summary
        data = json.dumps({"summary": summary, "documents": documents}).replace("<", "\\u003c")
        (self.folder / "sketch.html").write_text(DATA.sub(lambda _: data, self.template, 1))
        self.open_afresh("sketch.html")

    def go_back(self):
        for back in self.all(".back"):
            back.click()

    def sizes(self, level=None):
        """Of the topics that the tree shows for a level, by name."""
        self.go_back()
        if level is not None:
            self.all("#levels button")[level].click()
        names, sizes = self.texts(".shown .name"), self.texts(".shown .figure")
        return dict(zip(names, map(int, sizes), strict=True))

    def open_topic(self, name, level=None):
        place = list(self.sizes(level)).index(name)
        self.all(".shown .row")[place].click()

    def rename(self, name):
        self.one("#name").send_keys(Keys.CONTROL, "a", Keys.NULL, name, Keys.ENTER)

    def pick(self, button, name):
        Select(self.one(f"{button}-target")).select_by_visible_text(name)
        self.one(button).click()

    def listed_ids(self):
        return [facts.split(" · ")[0] for facts in self.texts("#documents summary .soft")]
