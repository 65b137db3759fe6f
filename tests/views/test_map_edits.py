from browser import MARKUP
from selenium.webdriver import Keys
from sketch import TREE, SketchTest

UNEDITED = {"cards": 60, "loans": 30, "trips": 45}


class Edits(SketchTest):
    def export_names(self):
        self.go_back()
        rows = self.download("#export-names", "names.csv")
        self.assertEqual(list(rows[0]), ["cluster", "label", "name", "level", "split", "document"])
        return [tuple(row.values()) for row in rows]

    def load_names(self, content):
        (self.folder / "given.csv").write_bytes(content)
        self.browser.execute_script("document.getElementById('news').replaceChildren()")
        self.one("#names-file").send_keys(str(self.folder / "given.csv"))
        self.wait(lambda: "given.csv" in self.one("#news").text)

    def edit_everything(self):
        self.open_topic("money", level=0)
        self.rename('=cash, "mostly"')
        self.open_topic("rooms", level=3)
        self.pick(".merge", "seats")
        self.open_topic("cards", level=1)
        self.one("#split").click()
        self.one("#documents input").click()
        self.pick("#list-tools .move", "trips")

    def test_each_level_has_its_own_names(self):
        self.open_topic("hotels", level=2)
        self.rename("flights")
        self.assertIn("Merged from “flights”, “hotels”", self.one("#panel").text)
        self.assertEqual(self.sizes(2)["flights"], 45)
        self.assertEqual(self.texts("#levels button"), ["2", "3", "4", "6"])
        self.open_topic("flights")
        self.one("#reset").click()
        self.assertEqual(self.sizes()["hotels"], 10)

    def test_the_click_that_ends_a_name_is_not_lost(self):
        self.open_topic("trips")
        self.one("#name").send_keys(" abroad")
        self.one("#split").click()
        self.assertEqual(self.sizes(), {"cards": 60, "loans": 30, "flights": 35, "hotels": 10})
        self.assertIn(("1", "trips", "trips abroad", "", "yes", ""), self.export_names())

    def test_a_split_passes_an_only_child_and_is_rejoined(self):
        self.open_topic("cards")
        self.one("#split").click()
        self.assertEqual(self.sizes(), {"pins": 40, "limits": 20, "loans": 30, "trips": 45})
        self.open_topic("limits")
        self.one("#rejoin").click()
        self.assertEqual(self.sizes(), UNEDITED)
        self.assertEqual([row[4] for row in self.export_names()], [""] * 3)

    def test_a_moved_document_joins_the_ancestors_and_the_first_children(self):
        self.open_topic("cards")
        self.one("#documents summary").click()
        self.wait(lambda: self.all("details .move"))
        self.pick("details .move", "trips")
        self.assertEqual(self.sizes(0), {"money": 89, "travel": 46})
        leaves = self.sizes(3)
        self.assertEqual((leaves["pins"], leaves["seats"], leaves["rooms"]), (39, 36, 10))
        row = self.download("#export", "selection.csv")[0]
        self.assertEqual(list(row.values())[:4], ["0-0", "1", "trips", "seats"])

    def test_a_search_is_moved_and_moved_home_again(self):
        self.one("#search").send_keys("shopping")
        self.await_panel("20 matching")
        self.pick(".move", "loans")
        self.assertEqual(self.texts("#panel .row .name"), ["loans"])
        self.pick(".move", "cards")
        self.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
        self.await_panel("3 clusters")
        self.assertEqual(self.sizes(3)["limits"], 20)
        self.assertEqual(len(self.export_names()), 3)

    def test_every_edit_is_undone_and_redone(self):
        untouched = self.export_names()
        self.edit_everything()
        edited = self.export_names()
        for _ in range(4):
            self.one("#undo").click()
        self.assertFalse(self.one("#undo").is_enabled())
        self.assertEqual((self.sizes(), self.export_names()), (UNEDITED, untouched))
        self.one("body").send_keys(Keys.CONTROL, "yyyy")
        self.assertEqual(self.export_names(), edited)
        self.one("body").send_keys(Keys.CONTROL, "z")
        self.open_topic("loans")
        self.rename("debts")
        self.assertFalse(self.one("#redo").is_enabled())

    def test_edits_survive_a_reload_and_a_trip_through_the_names_file(self):
        self.edit_everything()
        expected = [
            ("0", "cards", "", "", "yes", ""),
            ("1", "trips", "", "", "", ""),
            ("2", "loans", "", "", "", ""),
            ("0", "money", '\'=cash, "mostly"', "0", "", ""),
            ("0", "card care", "", "2", "yes", ""),
            ("4", "rooms", "seats", "3", "", ""),
            ("1", "trips", "", "", "", "0-0"),
        ]
        self.browser.refresh()
        self.assertEqual(self.export_names(), expected)
        self.open_sketch()
        self.assertEqual(self.sizes(), UNEDITED)
        self.load_names((self.folder / "names.csv").read_bytes())
        self.assertEqual(self.export_names(), expected)
        self.assertEqual(self.sizes(0), {'=cash, "mostly"': 89, "travel": 46})
        self.one("#undo").click()
        self.assertEqual(self.sizes(1), UNEDITED)

    def test_a_map_made_with_a_names_file_starts_from_it(self):
        tree = [TREE[0], [("plastic", 0), *TREE[1][1:]], *TREE[2:]]
        row = {"level": 1, "topic": 0, "label": "cards", "name": "", "split": False, "document": ""}
        self.open_sketch(tree, edits=[row | {"name": "plastic"}, row | {"document": "0-0"}])
        self.assertEqual(self.sizes(), {"plastic": 60, "loans": 30, "trips": 45})
        self.one("#search").send_keys("0-0")
        self.await_panel("1 matching")
        self.pick(".move", "loans")
        self.pick(".move", "plastic")
        self.browser.refresh()
        first, *_, last = self.export_names()
        self.assertEqual((first[1:3], last[1], last[-1]), (("cards", "plastic"), "cards", "0-0"))

    def test_documents_that_share_an_id_are_not_moved(self):
        self.open_sketch(ids=["twin", "twin"])
        self.open_topic("cards")
        self.pick(".move", "trips")
        self.assertIn("the id “twin”", self.one("#news").text)
        self.assertEqual(self.sizes(), UNEDITED)

    def test_a_label_that_is_a_formula_is_guarded_and_read_back(self):
        self.open_topic(f"={MARKUP}", level=2)
        self.rename("odd")
        self.assertEqual(self.export_names()[-1][:3], ("4", f"'={MARKUP}", "odd"))
        self.one("#undo").click()
        self.load_names((self.folder / "names.csv").read_bytes())
        self.assertEqual(self.sizes()["odd"], 5)

    def test_a_spreadsheets_file_with_three_columns_loads(self):
        self.load_names(
            "cluster;label;name\r\n0;cards;crédit\r\n2;loans;crédit\r\n;;\r\n".encode("cp1252")
        )
        self.assertEqual(self.sizes(), {"crédit": 90, "trips": 45})

    def test_another_maps_file_is_refused_whole(self):
        for content, reason in (
            (b"cluster,label,name\n0,cards,a\n1,boats,b\n", "row 3: this map has no cluster 1"),
            (b"cluster,label,name,level\n0,cards,a,9\n", "row 2: this map has no topic 0"),
            (b"id,text\n", "needs the columns"),
        ):
            self.load_names(content)
            self.assertIn(reason, self.one("#news").text)
            self.assertEqual(self.sizes(), UNEDITED)
