from sketch import SketchTest

WIDTH, HEIGHT = 390, 844


class Phone(SketchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        screen = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": True}
        cls.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        cls.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def touch(self, *steps):
        """Each step has a place for each finger, across from the map's middle."""
        box = self.one("#map").rect
        for number, step in enumerate([*steps, ()]):
            points = [
                {"id": finger, "x": WIDTH / 2 + x, "y": box["y"] + box["height"] / 2 + 10}
                for finger, x in enumerate(step)
            ]
            kind = "touchStart" if number == 0 else "touchMove" if step else "touchEnd"
            event = {"type": kind, "touchPoints": points}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def column_at(self, x):
        self.touch([x])
        self.await_panel("Unit ")
        column = int(self.one("#panel .soft").text.split()[1]) % 6
        self.browser.execute_script("document.querySelector('.back').click()")
        return column

    def test_fingers_tap_pinch_and_drag(self):
        self.assertEqual(self.column_at(150), 5)
        self.touch([-30, 30], [-60, 60], [-90, 90])
        self.assertEqual(self.all(".back"), [], "a pinch is no tap")
        self.assertEqual(self.column_at(150), 3)
        self.touch([100], [0], [-100])
        self.assertEqual(self.column_at(150), 4)

    def test_everything_fits_the_screen(self):
        self.one("#more").click()
        self.one("#show-table").click()
        self.open_topic("loans")
        script = "return [innerWidth, document.body.scrollWidth, document.body.scrollHeight]"
        self.assertEqual(self.browser.execute_script(script), [WIDTH, WIDTH, HEIGHT])
        for control in ("#search", "#view", "#undo", "#levels button", "#name", "#split", ".move"):
            box = self.one(control).rect
            self.assertLessEqual(box["x"] + box["width"], WIDTH, control)
            self.assertGreaterEqual(box["height"], 36, control)

    def test_the_panel_can_take_the_maps_room(self):
        self.assertGreater(self.one("#map").rect["height"], 0.4 * HEIGHT)
        self.one("#handle").click()
        self.assertGreater(self.one("#panel").rect["height"], 0.8 * HEIGHT)
