"""The page of an updated map, its time slider, and new documents on an old map."""

import random

from browser import MARKUP, PageTest
from selenium.webdriver.common.keys import Keys


def records(topics, month):
    draw = random.Random(month)
    for topic, size in topics.items():
        words = [f"{topic}{letter}k" for letter in "bcdfghjklmnpqrt"]
        for _ in range(size):
            text = " ".join([topic, *draw.sample(words, 6)])
            yield {"text": text, "day": f"2024-{month:02}-{draw.randint(1, 28):02}", "id": MARKUP}


class ChangesTest(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write_records("a.jsonl", records({"apple": 90, "boat": 90, "cloud": 90}, 1))
        cls.write_records(
            "b.jsonl", records({"apple": 150, "boat": 30, "cloud": 30, "drum": 80}, 2)
        )
        cls.write_records("c.jsonl", records({"boat": 4}, 3))
        cls.lexatlas("cluster a.jsonl -o old --clusters 3 --time-field day --period month")
        cls.lexatlas("update old a.jsonl b.jsonl -o new")
        cls.lexatlas("place old c.jsonl -o placed.html")

    def test_a_change_opens_its_cluster_with_examples(self):
        self.open("new/map.html")
        self.assertEqual(self.texts("#changes .tag"), ["new", "grew", "shrank", "shrank"])
        self.assertIn("150 came, 70 expected", self.texts("#changes .beside")[1])
        self.assertEqual(self.texts("#trends .tag")[0], "rising")
        self.one("#changes .row").click()
        self.assertEqual(["drum" in text for text in self.texts("#change .snippet")], 3 * [True])
        self.assertEqual(len(self.one(".bars polyline").get_attribute("points").split()), 2)

    def test_the_slider_shows_one_period(self):
        self.open("new/map.html")
        pictures = {self.picture()}
        for title in ("2024-01 · 270 documents", "2024-02 · 290 documents"):
            self.one("#period").send_keys(Keys.RIGHT)
            self.assertEqual(self.one("#period-name").text, title)
            self.await_panel(f"{title.split()[2]} matching documents")
            pictures.add(self.picture())
        self.assertEqual(len(pictures), 3)

    def test_placed_documents_lie_among_all_the_old_topics(self):
        self.open("placed.html")
        self.assertIn("4 documents, placed on an earlier map", self.one("#summary").text)
        self.assertEqual(self.texts(".shown .figure"), ["4", "0", "0"])
        self.assertFalse(self.one("#time").is_displayed())
        self.all(".shown .row")[1].click()
        self.await_panel("0 documents")
