import sys

import numpy as np
import pytest

import lexatlas
from lexatlas import DocumentMap, _progress

ROWS = np.random.default_rng(1).normal(size=(4000, 30))


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(_progress, "PATIENCE", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    yield
    lexatlas.show_progress(None)


@pytest.mark.parametrize(
    ("wanted", "terminal", "shown"),
    [(None, True, True), (None, False, False), (True, False, True), (False, True, False)],
)
def test_a_bar_is_drawn_for_a_terminal_or_on_request(wanted, terminal, shown, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    lexatlas.show_progress(wanted)
    DocumentMap(n_clusters=4, epochs=100, device="cpu").fit(ROWS)
    drawn = capsys.readouterr().err
    assert bool(drawn) == shown
    assert not drawn.split("\r")[-1].strip()


def test_the_bar_hears_of_the_tasks_and_its_error_stops_the_call(monkeypatch):
    def show(self, task, done, unit, share):
        if unit == "epochs" and 0 < share < 1:
            raise KeyError(task)

    monkeypatch.setattr(_progress.Bar, "show", show)
    with pytest.raises(KeyError, match="map"):
        DocumentMap(n_clusters=4, epochs=1000, device="cpu").fit(ROWS)
