import json
import random
from xml.etree import ElementTree

from browser import PageTest
from sketch import DATA, SketchTest


def touching_units(columns, rows):
    """On a rectangular grid, with its diagonals."""
    for y in range(rows):
        for x in range(columns):
            for dx, dy in ((1, 0), (-1, 1), (0, 1), (1, 1)):
                if 0 <= x + dx < columns and y + dy < rows:
                    yield y * columns + x, (y + dy) * columns + x + dx


class FoundColours(PageTest):
    def test_regions_that_touch_differ_on_every_level_and_in_the_picture(self):
        draw = random.Random(1)
        words = [f"w{a}{b}" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
        texts = (" ".join(draw.sample(words, 4)) for _ in range(3000))
        self.write_records("in.jsonl", ({"text": text} for text in texts))
        self.lexatlas("cluster in.jsonl -o map --clusters 40 --map 24x20 --grid rect --cohesion 0")
        summary = json.loads(DATA.search((self.folder / "map/map.html").read_text())[0])["summary"]
        self.open("map/map.html")
        owners = [unit[0] for unit in summary["units"]]
        self.one("body").send_keys("]]]]")
        for level, topics in reversed(list(enumerate(summary["levels"]))):
            swatches = self.browser.execute_script(
                "return arguments[0].map((e) => e.style.cssText)", self.all(".shown .swatch")
            )
            shown = dict(zip(self.texts(".shown .name"), swatches, strict=True))
            for colours in ([t["colour"] for t in topics], [shown.get(t["label"]) for t in topics]):
                for a, b in touching_units(24, 20):
                    self.assertEqual(
                        owners[a] == owners[b], colours[owners[a]] == colours[owners[b]]
                    )
            if level == summary["clusterLevel"]:
                self.assertEqual(self.fills(24, 20), [topics[owner]["colour"] for owner in owners])
            owners = [topics[owner]["parent"] for owner in owners]
            self.one("body").send_keys("[")

    def fills(self, columns, rows):
        """Of the picture's cells, row by row. Each cell's outline starts at the same corner."""
        cells = sorted(
            (float(cell.split()[1]), float(cell.split()[0]), path.get("fill"))
            for path in ElementTree.parse(self.folder / "map/map.svg").findall("{*}path[@opacity]")
            for cell in path.get("d").split("M")[1:]
        )
        self.assertEqual(len(cells), columns * rows)
        return [fill for _, _, fill in cells]


class EditedColours(SketchTest):
    def colours(self):
        names = list(self.sizes())
        swatches = [e.value_of_css_property("background-color") for e in self.all(".shown .swatch")]
        return dict(zip(names, swatches, strict=True))

    def test_an_edit_recolours_only_what_would_clash(self):
        before = self.colours()
        self.open_topic("cards")
        self.one("#split").click()
        after = self.colours()
        self.assertEqual((after["loans"], after["trips"]), (before["loans"], before["trips"]))
        self.assertNotIn(after["limits"], (after["pins"], after["loans"]))

    def test_colours_are_added_when_the_palette_runs_out(self):
        self.open_sketch(palette=["#77aadd", "#ee8866"])
        self.open_topic("apr", level=3)
        self.pick(".merge", "limits")
        self.open_topic("rooms")
        self.pick(".merge", "pins")
        self.open_topic("seats")
        self.pick(".merge", "pins")
        self.assertEqual(len(set(self.colours().values())), 3)
