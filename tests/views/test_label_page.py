import json
import random
import subprocess

from browser import MARKUP, PROGRAM, PageTest
from selenium.webdriver import ActionChains, Keys

WORDS = {
    "fruit": "apple pear plum cherry",
    "tool": "hammer saw drill chisel",
    MARKUP: "red blue tan",
}


class LabelPage(PageTest):
    def setUp(self):
        draw = random.Random(1)
        self.truth = {f"d{n}": name for n, name in enumerate(list(WORDS) * 70)}
        self.write_records(
            "in.jsonl",
            (
                {
                    "id": key,
                    "text": f"{' '.join(draw.choices(WORDS[name].split(), k=5))} {key} {MARKUP}",
                }
                for key, name in self.truth.items()
            ),
        )
        self.output = f"{self._testMethodName}.jsonl"
        self.start()

    def is_own(self, url):
        return url.startswith("http://127.0.0.1:")

    def start(self):
        command = [PROGRAM, "label", "in.jsonl", "-o", self.output, "--port", "0", "--quiet"]
        self.server = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(self.server.kill)
        self.addCleanup(self.browser.get, "about:blank")
        self.browser.get(self.server.stdout.readline().strip())
        self.wait(lambda: self.all("article"))

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def await_text(self, selector, text):
        self.wait(lambda: text in "".join(self.texts(selector)))

    def shown(self):
        return self.browser.execute_script("return document.querySelector('article').dataset.id")

    def written(self):
        records = map(json.loads, (self.folder / self.output).read_text().splitlines())
        return {one["id"]: one.get("label") or one["labels"] for one in records}

    def test_thirty_answers_from_the_keyboard_outlive_a_kill(self):
        given, ways = {}, set()
        for count in range(1, 31):
            name = given[self.shown()] = self.truth[self.shown()]
            known = self.texts(".class .name")
            if name not in known:
                keys = ["c", name, Keys.ENTER]
            elif self.texts("#accept b") == [name] and count % 3:
                keys = [Keys.ENTER]
            else:
                keys = [str(known.index(name) + 1)]
            self.press(*keys)
            ways.add(keys[0])
            self.await_text("#counts", f"{count} of 210")
        self.assertLess({"c", Keys.ENTER}, ways)
        self.assertIn(MARKUP, self.texts("#text")[0])
        self.assertTrue(self.all("#text mark"))
        self.server.kill()
        self.browser.get("about:blank")
        self.server.wait()
        self.browser.get_log("browser")  # It may have asked once more.
        (self.folder / self.output).unlink()
        self.start()
        self.assertIn("30 of 210", self.one("#counts").text)
        self.assertEqual(self.written(), given)
        self.assertNotIn(self.shown(), given)

    def test_several_labels_skipping_and_undoing(self):
        first = self.shown()
        self.press("c", "big", Keys.ENTER, "s")
        self.await_text("#counts", "1 skipped")
        third = self.shown()
        ActionChains(self.browser).key_down(Keys.SHIFT).send_keys("1").key_up(Keys.SHIFT).perform()
        self.press("c", "small", Keys.ENTER)
        self.wait(lambda: self.written() == {first: ["big"], third: ["big", "small"]})
        self.press("uuu")
        self.await_text("#counts", "0 of 210 labelled ·")
        self.assertEqual(self.shown(), first)

    def label_found(self, words, name):
        self.press("/", words, Keys.ENTER)
        self.await_text(".result mark", words)
        self.press("c", name, Keys.ENTER)
        self.await_text("#last", name)

    def test_labelling_in_bulk_then_reviewing_and_merging(self):
        self.label_found("d208", "fruit")
        self.label_found("hammer", "tool")
        self.label_found("apple", "fruit")
        self.await_text("#doubts", "1")
        self.press("r")
        self.await_text(".reason", "doubts its label")
        self.assertEqual((self.shown(), self.texts("#accept b")), ("d208", ["tool"]))
        self.press(Keys.ENTER)
        self.wait(lambda: self.written()["d208"] == "tool")
        self.assertGreater(len(self.written()), 80)
        self.assertLessEqual(self.written().items(), self.truth.items())

        self.press("e", Keys.END, *[Keys.BACKSPACE] * 5, "tool", Keys.ENTER)
        self.wait(lambda: set(self.written().values()) == {"tool"})
