import json
import random
from xml.etree import ElementTree

from browser import MARKUP, PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

TOPICS = {
    "fruit": "apple pear plum cherry melon grape lemon peach",
    "cars": "engine wheel brake clutch tyre bonnet piston exhaust",
    "music": "piano violin chord melody rhythm choir drum flute",
}


def records(count):
    draw = random.Random(1)
    for number in range(count):
        label = list(TOPICS)[number % 3]
        text = " ".join(draw.choices(TOPICS[label].split(), k=7))
        desk = "north" if number < 30 else MARKUP
        yield {
            "id": f"d{number}",
            "text": text,
            "label": label,
            "desk": desk,
            "day": f"2024-01-{number % 28 + 1:02}",
        }


class MapPage(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        odd = {
            "id": "=odd",
            "text": f"=SUM(A1) zebra {MARKUP} apple pear",
            "label": "fruit",
            "day": "2024-01-01",
        }
        cls.write_records("in.jsonl", [*records(300), odd])
        cls.lexatlas("cluster in.jsonl -o map --clusters 3 --keep-fields desk --time-field day")
        cls.map = json.loads((cls.folder / "map/map.json").read_text())

    def setUp(self):
        self.open_afresh("map/map.html")

    def open_cluster(self, number):
        place = self.texts(".shown .name").index(self.map["clusters"][number]["label"])
        self.all(".shown .row")[place].click()

    def test_search_finds_a_document_whose_markup_stays_text(self):
        self.one("body").send_keys("/")
        ActionChains(self.browser).send_keys("ZEBRA <img").perform()
        self.await_panel("1 matching document")
        self.assertIn(MARKUP, self.one("#documents").text)
        self.assertEqual(self.one("mark").text, "zebra")
        (row,) = self.download("#export", "selection.csv")
        self.assertEqual(
            (row["id"], row["text"]), ("'=odd", f"'=SUM(A1) zebra {MARKUP} apple pear")
        )

    def test_a_click_opens_a_unit_and_another_its_cluster(self):
        self.one("#map").click()
        unit = self.map["units"][int(self.one("#panel .soft").text.split()[1])]
        self.assertEqual(len(self.all("#documents details")), min(unit["count"], 30))
        self.one("#map").click()
        self.assertIn(
            self.one("#name").get_attribute("value"), [c["label"] for c in self.map["clusters"]]
        )

    def test_a_region_is_exported_by_pointer_and_by_keyboard(self):
        self.one("#lasso").click()
        drag = ActionChains(self.browser).move_to_element_with_offset(self.one("#map"), -200, -200)
        drag.click_and_hold().move_by_offset(150, 150).move_by_offset(250, 250).release().perform()
        rows = self.download("#export", "selection.csv")
        units = {int(row["unit"]) for row in rows}
        self.assertTrue(3 < len(units) < len(self.map["units"]) / 2)
        self.assertEqual(len(rows), sum(self.map["units"][unit]["count"] for unit in units))

        self.one("#map").send_keys(Keys.LEFT, Keys.SHIFT, Keys.RIGHT, Keys.DOWN, Keys.DOWN)
        self.await_panel("A region of 6 units")

    def test_every_view_theme_and_zoom_differs(self):
        view = Select(self.one("#view"))
        pictures = set()
        for name in ("Density", "U-matrix", "label", "desk", "day", "Clusters"):
            view.select_by_visible_text(name)
            pictures.add(self.picture())
        for selector in ("#theme", "#zoom-in", "#zoom-in", "#zoom-in"):
            self.one(selector).click()
            pictures.add(self.picture())
        self.assertEqual(len(pictures), 10)

    def test_a_filter_keeps_one_value_of_a_field(self):
        Select(self.one("#filter-field")).select_by_visible_text("desk")
        Select(self.one("#filter-value")).select_by_visible_text("north (30)")
        rows = self.download("#export", "selection.csv")
        self.assertEqual([row["id"] for row in rows], [f"d{number}" for number in range(30)])

    def test_renamed_and_merged_clusters_become_a_classifier(self):
        name = f'=fruit, "and" {MARKUP}'
        self.open_cluster(0)
        self.assertEqual(len(self.all("#panel .bars span")), 28)
        self.one("#name").send_keys(Keys.CONTROL, "a", Keys.NULL, name, Keys.ENTER)
        self.assertTrue(self.one("#reset").is_displayed())
        self.one(".back").click()
        self.open_cluster(1)
        Select(self.one(".merge-target")).select_by_visible_text(self.map["clusters"][2]["label"])
        self.one(".merge").click()
        self.browser.refresh()
        self.await_panel("2 clusters")
        self.download("#export-names", "names.csv")

        self.lexatlas("train in.jsonl --labels-from map --names names.csv -o model")
        expected = [name, *[self.map["clusters"][2]["label"]] * 2]
        for command, field in (
            ("place map in.jsonl --names names.csv", "name"),
            ("predict model in.jsonl", "label"),
        ):
            lines = self.lexatlas(command).splitlines()[:3]
            self.assertEqual([json.loads(line)[field] for line in lines], expected)

    def test_every_level_holds_all_the_documents(self):
        for number in range(len(self.all("#levels button"))):
            self.one("body").send_keys("[[[[" + "]" * number)
            self.assertEqual(sum(map(int, self.texts(".shown .figure"))), 301)

    def test_the_picture_names_every_cluster(self):
        texts = ElementTree.parse(self.folder / "map/map.svg").findall(".//{*}text")
        self.assertEqual(len(self.map["clusters"]), 3)
        for cluster in self.map["clusters"]:
            self.assertIn(cluster["label"], " ".join(node.text for node in texts))

    def test_a_large_collection_says_what_it_sampled(self):
        self.write_records("large.jsonl", records(210_000))
        self.lexatlas("cluster large.jsonl -o large --clusters 3 --map 12x9 --grid rect --no-text")
        self.open("large/map.html")
        self.assertRegex(self.one("#summary").text, r"210,000 documents.* sample of 10\d,\d{3}")
        self.one("#search").send_keys("violin")
        self.await_panel("that match, in the sample")
        self.one(".similar").click()
        self.await_panel("Nearest on the map, in the sample")
        self.assertEqual(len(self.all("#documents .card")), 20)
        self.one("#show-table").click()
        self.assertRegex(self.one("#table p").text, r"random sample of 10\d,\d{3}")
        rows = self.download("#export-table", "table-sample.csv")
        self.assertEqual({row["value"] for row in rows if row["stands_out"]}, set(TOPICS))
