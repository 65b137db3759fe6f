"""What the tests of pages share: a folder to run lexatlas in, and headless Chromium."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PROGRAM = os.environ.get("LEXATLAS", Path(__file__).resolve().parents[2] / "build/bin/lexatlas")
MARKUP = '</script><!--<script><img src="x" onerror="window.ran=1">'


class PageTest(unittest.TestCase):
    """Each test also fails on a console error, a request, or markup that has run."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        options = webdriver.ChromeOptions()
        for flag in ("--headless", "--no-sandbox", "--window-size=1300,900"):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(cls.folder)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(e["message"])["message"] for e in self.browser.get_log("performance")]
        urls = [
            e["params"]["request"]["url"]
            for e in events
            if e["method"] == "Network.requestWillBeSent"
        ]
        self.assertTrue(any(map(self.is_own, urls)), "no request was logged")
        self.assertEqual(
            [u for u in urls if u.startswith(("http", "ws", "file")) and not self.is_own(u)], []
        )
        self.assertEqual(self.all("img"), [])
        self.assertIsNone(self.browser.execute_script("return window.ran"))

    def is_own(self, url):
        """Whether the page may ask for it."""
        return url.endswith(".html")

    @classmethod
    def write_records(cls, name, records):
        (cls.folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))

    @classmethod
    def lexatlas(cls, arguments):
        command = [PROGRAM, *arguments.split(), "--quiet"]
        return subprocess.check_output(command, cwd=cls.folder, text=True)

    def open(self, name):
        self.browser.get((self.folder / name).as_uri())

    def open_afresh(self, name):
        """Without the edits that an earlier test has left in the browser."""
        self.open(name)
        if self.browser.execute_script("return localStorage.length"):
            self.browser.execute_script("localStorage.clear()")
            self.browser.refresh()

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def picture(self):
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        return self.browser.execute_script("return document.querySelector('canvas').toDataURL()")

    def await_panel(self, text):
        self.wait(lambda: text.lower() in self.one("#panel").text.lower())

    def wait(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def download(self, selector, name):
        path = self.folder / name
        path.unlink(missing_ok=True)
        self.one(selector).click()
        self.wait(lambda: path.exists() and path.stat().st_size)
        with open(path, newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))
