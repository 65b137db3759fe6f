from browser import MARKUP, PageTest


class EvaluationPage(PageTest):
    def test_it_shows_the_matrix_and_the_mistakes_as_text(self):
        words = {"apple": "fruit", "engine": MARKUP}
        right = [
            {"text": f"{word} {n}", "label": label}
            for word, label in words.items()
            for n in range(20)
        ]
        self.write_records("in.jsonl", right)
        self.write_records(
            "test.jsonl", [*right, {"id": "odd", "text": f"apple {MARKUP}", "label": MARKUP}]
        )
        self.lexatlas("train in.jsonl -o model")
        self.lexatlas("evaluate model test.jsonl --html page.html")
        self.open("page.html")
        self.assertEqual(self.one(".figure b").text, "97.6%")
        self.assertEqual([cell.text for cell in self.all("#matrix td")], ["20", "1", "", "20"])
        (mistake,) = self.all("details")
        self.assertRegex(mistake.text, "taken for fruit .* odd")
        self.assertIn(f"apple {MARKUP}", mistake.text)
