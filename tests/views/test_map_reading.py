"""Search, similar documents, and the table of topics against a field."""

from selenium.webdriver import Keys
from sketch import SketchTest

TEXTS = [
    "A PIN, again: the spinning pin\u2019s pad",
    "pinned to the credit  card",
    "card credit",
    "北京大学的研究生",
    "他在研究生命科学",
    "東京都に住んでいます",
    "京都に行きます",
    "ฉันชอบตากลมเย็นและกินข้าว",
    "ตาของเขาสวย",
    "新款iPhone手机",
    "my zebra lost its saddle",
    "a saddle for my zebra",
    "my saddle",
]


class Reading(SketchTest):
    def setUp(self):
        self.open_sketch(texts=TEXTS)

    def search(self, query):
        """The numbers of the TEXTS that are found."""
        self.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
        self.await_panel("3 clusters")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": query})
        self.await_panel("matching")
        return [n for n in range(len(TEXTS)) if f"0-{n}" in self.listed_ids()]

    def test_search_matches_whole_words(self):
        self.assertEqual(self.search("pin"), [0])
        self.assertEqual(self.one("#panel h2").text, "28 matching documents")
        self.assertEqual(self.texts(".card:first-child mark"), ["PIN", "pin"])
        for query, found in (
            ("pin*", [0, 1]),
            ("pin's", [0]),
            ("*ning", [0]),
            ("credit card", [1, 2]),
            ('"credit card"', [1]),
            ("“card credit”", [2]),
            ("\uff5aebra", [10, 11]),
            ("zeb.a (", []),
        ):
            self.assertEqual(self.search(query), found, query)

    def test_search_finds_words_in_scripts_without_spaces(self):
        for query, found in (
            ("北京", [3]),
            ("生命", [4]),
            ("京都", [6]),
            ("ตา", [8]),
            ("ข้าว", [7]),
            ("iphone 手机", [9]),
        ):
            self.assertEqual(self.search(query), found, query)

    def test_a_document_offers_those_that_share_its_rare_words(self):
        self.search("zebra lost")
        self.one(".similar").click()
        self.assertEqual(self.listed_ids()[:2], ["0-11", "0-12"])
        self.assertNotIn("0-10", self.listed_ids())
        self.search("北京")
        self.one(".similar").click()
        self.assertEqual(self.listed_ids(), ["0-4"])

    def test_without_texts_the_similar_ones_are_those_nearby(self):
        self.open_sketch(hasText=False)
        self.open_topic("trips")
        self.one(".similar").click()
        self.assertEqual(self.listed_ids()[:8], [f"1-{n}" for n in range(4, 35, 4)])

    def test_the_table_marks_what_stands_out_and_follows_the_edits(self):
        self.one("#show-table").click()
        self.assertEqual(self.texts("tbody th"), ["cards", "trips", "loansmixed"])
        self.assertEqual(
            self.texts("tbody tr:first-child td"), ["60", "=phone 36 \u00d71.6", "24", "36"]
        )
        # Mail is clearly commoner in trips too, but not by half.
        self.assertEqual(self.texts(".stands-out"), ["36"])
        self.open_topic("cards")
        self.one("#split").click()
        self.rename("secret numbers")
        (row,) = (r for r in self.download("#export-table", "table.csv") if r["stands_out"])
        self.assertEqual(
            ",".join(row.values()),
            "0,secret numbers,channel,'=phone,32,0.8,0.6275,15.1111,6.5658,yes",
        )
        self.one(".stands-out button").click()
        self.await_panel("32 documents")
