from selenium.webdriver.support.select import Select
from sketch import LEAVES, ROWS, TREE, SketchTest


class Levels(SketchTest):
    def test_the_map_and_the_tree_follow_the_level(self):
        self.assertEqual(self.texts("#levels button"), ["2", "3", "5", "6"])
        self.assertEqual(self.sizes(), {"cards": 60, "loans": 30, "trips": 45})
        self.assertEqual(self.texts(".broader .name"), ["money"])
        pictures = set()
        for level, topics in enumerate(TREE):
            self.assertCountEqual(self.sizes(level), [label for label, _ in topics])
            pictures.add(self.picture())
        self.assertEqual(len(pictures), len(TREE))

    def test_a_selection_follows_the_level(self):
        self.open_topic("limits", level=3)
        self.one("body").send_keys("[[[")
        self.assertEqual(self.one("#name").get_attribute("value"), "money")
        self.one("body").send_keys("]]]")
        self.assertEqual(self.one("#name").get_attribute("value"), "limits")

    def test_a_branch_opens_past_an_only_child_and_stays_open(self):
        self.one(".shown .toggle").click()
        self.assertEqual(self.texts(".finer .name"), ["pins", "limits"])
        self.open_topic("trips")
        self.go_back()
        self.one(".finer .row").click()
        self.assertEqual(self.texts("#levels [aria-pressed=true]"), ["6"])
        self.assertEqual(self.one("#name").get_attribute("value"), "pins")

    def test_terms_stand_beside_a_label_and_a_mixture_says_so(self):
        self.assertEqual(self.texts(".shown .beside"), ["term10", "term12", "term11"])
        self.assertEqual(self.texts(".shown .row:has(.tag) .name"), ["loans"])
        self.open_topic("loans")
        self.assertIn("A mixture", self.one(".note").text)

    def test_one_level_has_no_control_and_nothing_to_split(self):
        self.open_sketch([[(label, -1) for label, _ in TREE[-1]]])
        self.assertFalse(self.one("#levels").is_displayed())
        self.open_topic("apr")
        self.assertFalse(self.one("#split").is_enabled())

    def test_component_planes_are_offered_as_colours(self):
        rising = list(range(len(LEAVES) * ROWS))
        planes = [{"name": "height", "values": rising}, {"name": "depth", "values": rising[::-1]}]
        self.open_sketch(hasText=False, planes=planes)
        pictures = set()
        for name in ("height", "depth"):
            Select(self.one("#view")).select_by_visible_text(f"Plane: {name}")
            self.assertEqual(self.one("#legend").text.split(), [name, "0", "22"])
            pictures.add(self.picture())
        self.assertEqual(len(pictures), 2)
